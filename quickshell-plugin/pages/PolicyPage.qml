pragma ComponentBehavior: Bound
import QtQuick
import "../kit"

Page {
    id: page

    readonly property int lease: panel.link.leaseMinutesLeft
    readonly property Query plugins: Query {
        panel: page.panel
        args: ["plugins", "--json"]
    }

    Heading {
        text: "Switches"
    }

    Line {
        name: "Omatron"
        note: "Off stops everything, dictation too."

        Choice {
            options: [[true, "On"], [false, "Off"]]
            value: page.status.on
            onChosen: on => page.panel.ctl([on ? "on" : "off"], null)
        }
    }

    Line {
        name: "Models"
        note: "Agents, MCP clients and tasks."

        Choice {
            options: [[true, "On"], [false, "Off"]]
            value: page.status.modelsEnabled
            onChosen: on => page.panel.ctl(["policy", "set", "enabled", String(on)], null)
        }
    }

    Line {
        name: page.lease > 0 ? `Lease: ${page.lease} min left` : "Lease"
        note: page.status.leaseMinutes ? "For a while, what would ask is allowed. Never what is denied or dangerous." : "The policy permits none."
        alarming: page.lease > 0

        Choice {
            enabled: !!page.status.leaseMinutes
            options: [["off", "None"], ...[15, 60].filter(minutes => minutes <= page.status.leaseMinutes).map(minutes => [String(minutes), `${minutes} min`])]
            value: page.lease > 0 ? "" : "off"
            onChosen: length => page.panel.ctl(["lease", length], null)
        }
    }

    Line {
        name: "Apps, files, programs and sites"
        note: page.status.policyPath ?? ""

        Action {
            label: "Edit the file"
            onClicked: {
                page.panel.link.call("edit_policy", {}, null);
                page.panel.dismissed();
            }
        }
    }

    Heading {
        text: "What models may do"
    }

    Repeater {
        model: page.status.capabilities?.length ?? 0

        Line {
            id: row

            required property int index
            readonly property var capability: page.status.capabilities?.[index] ?? ({ name: "", covers: "" })

            name: capability.name
            note: capability.covers

            Choice {
                options: [["allow", "Allow"], ["ask", "Ask"], ["deny", "Deny"]]
                value: row.capability.verdict
                onChosen: verdict => page.panel.ctl(["policy", "set", "capabilities." + row.capability.name, verdict], null)
            }
        }
    }

    Heading {
        text: page.status.grants?.length ? "Grants" : "No grants"
    }

    Repeater {
        model: page.status.grants ?? []

        Line {
            id: grant

            required property var modelData

            name: `${modelData.scope.capability}, on ${modelData.scope.on}`
            note: `${modelData.claimed ?? modelData.identity} · ${modelData.task ? "for one task" : "always"}`

            Action {
                label: "Revoke"
                onClicked: page.panel.ctl(["revoke", String(grant.modelData.id)], null)
            }
        }
    }

    Heading {
        text: page.plugins.empty ? "No plugin brings phrases" : "Phrases from plugins"
    }

    Repeater {
        model: page.plugins.rows

        Line {
            id: plugin

            required property var modelData
            readonly property bool approved: modelData.approval === "approved"

            name: `${modelData.name} (${modelData.approval})`
            note: modelData.commands.map(command => `“${command.phrases[0]}” runs ${JSON.stringify(command.run)}`).join("\n")
            lines: 500

            Action {
                visible: plugin.approved
                label: "Revoke"
                onClicked: page.panel.ctl(["plugins", "revoke", "--", plugin.modelData.name], null)
            }

            Careful {
                visible: !plugin.approved
                name: "Approve"
                question: "Let these run as you?"
                onConfirmed: page.panel.ask("approve_plugin", { name: plugin.modelData.name, sha256: plugin.modelData.sha256 })
            }
        }
    }
}
