pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import qs.Commons as Commons
import "../kit"

Page {
    id: page

    readonly property Query providers: Query {
        panel: page.panel
        args: ["agent", "providers", "--json"]
    }
    readonly property string provider: panel.link.setting("ai.provider") ?? "none"
    readonly property var current: providers.rows.find(row => row.id === provider)

    // The address goes first, so that the new provider's key is never sent to the old one.
    function choose(id: string): void {
        panel.link.call("ctl", { args: ["config", "unset", "ai.endpoint"] }, reply => reply.ok ? panel.set("ai.provider", id) : panel.tell(reply));
    }

    Heading {
        text: "When no phrase matches"
    }

    Setting {
        panel: page.panel
        key: "ai.assist"
        name: "A model may"
        note: "It only proposes; the policy decides."
        options: [["off", "Nothing"], ["route", "Route"], ["route+plan", "Plan"], ["route+plan+agent", "Run an agent"]]
    }

    Heading {
        text: "Provider"
    }

    Repeater {
        model: [{ id: "none", label: "None", installed: true, local: true }, ...page.providers.rows]

        Line {
            id: row

            required property var modelData

            name: modelData.label
            note: [modelData.suggested && "suggested", !modelData.installed && "not found", modelData.local ? "nothing leaves this machine" : "your words are sent to it"].filter(Boolean).join(" · ")

            Action {
                label: selected ? "In use" : "Use"
                selected: row.modelData.id === page.provider
                onClicked: if (!selected) page.choose(row.modelData.id)
            }
        }
    }

    Heading {
        visible: !!page.current
        text: page.current?.label ?? ""
    }

    Setting {
        visible: !!page.current
        panel: page.panel
        key: "ai.model." + page.provider
        name: "Model"
        placeholder: page.current?.model ?? ""
    }

    Flow {
        Layout.fillWidth: true
        spacing: Commons.Style.spacing.sm

        Repeater {
            model: page.current?.models ?? []

            Action {
                required property string modelData

                label: modelData
                selected: modelData === page.current?.model
                onClicked: page.panel.set("ai.model." + page.provider, modelData)
            }
        }
    }

    Setting {
        visible: !!page.current && !page.current.runner
        panel: page.panel
        key: "ai.endpoint"
        name: "Address"
        placeholder: "The usual one"
    }

    KeyEntry {
        visible: !!page.current && !page.current.runner
        panel: page.panel
        testArgs: ["agent", "test"]
        secret: page.provider
    }
}
