pragma ComponentBehavior: Bound
import QtQuick
import "../kit"

Page {
    id: page

    property string filter
    readonly property Query audit: Query {
        panel: page.panel
        args: ["audit", "--json", "--last", "200", ...(page.filter ? [page.filter] : [])]
        lines: true
    }

    Heading {
        text: "Audit log"
    }

    Line {
        name: page.audit.empty ? "Nothing yet" : "The newest first"

        Choice {
            options: [["", "All"], ["--origin=model", "Models"], ["--refused", "Refused"], ["--sent", "Left the machine"]]
            value: page.filter
            onChosen: filter => page.filter = filter
        }
    }

    Repeater {
        model: page.audit.rows.filter(entry => entry.event !== "done").reverse()

        Line {
            required property var modelData

            name: [modelData.effect, modelData.destination || modelData.target].filter(Boolean).join(" — ")
            note: [Qt.formatDateTime(new Date(modelData.time), "ddd hh:mm:ss"), modelData.event, modelData.who, modelData.error ?? modelData.rule].filter(Boolean).join(" · ")
            alarming: modelData.event === "refused" || modelData.event === "failed"
        }
    }
}
