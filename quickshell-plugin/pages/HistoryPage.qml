pragma ComponentBehavior: Bound
import QtQuick
import "../kit"

Page {
    id: page

    readonly property Query history: Query {
        panel: page.panel
        args: ["history", "--json"]
    }

    Heading {
        text: page.history.empty ? "The history is empty" : "What you said"
    }

    Setting {
        panel: page.panel
        key: "voice.historySize"
        name: "Takes to keep"
        note: "On this machine only."

        Careful {
            name: "Clear"
            onConfirmed: page.panel.ctl(["history", "clear"], null)
        }
    }

    Repeater {
        model: page.history.rows.slice(0, 100)

        Line {
            id: row

            required property var modelData

            name: modelData.text || "(no text)"
            note: [Qt.formatDateTime(new Date(modelData.at), "ddd hh:mm"), modelData.mode, modelData.app, modelData.error].filter(Boolean).join(" · ")
            alarming: !!modelData.error

            Action {
                label: row.modelData.audio ? "Retry" : "Copy"
                onClicked: page.panel.ctl(["history", label.toLowerCase(), String(row.modelData.id)], null)
            }
        }
    }
}
