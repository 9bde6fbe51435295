pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import "../kit"

Page {
    id: page

    readonly property Query commands: Query {
        panel: page.panel
        args: ["commands", "list", "--json"]
    }
    // The command in the editor, or null for a new one.
    property var editing: null
    property string language: "bash"
    property bool destructive

    function edit(command: var): void {
        editing = command;
        phrase.text = command?.phrases[0] ?? "";
        script.text = command?.run ?? "";
        language = command?.lang ?? "bash";
        destructive = command?.destructive ?? false;
        phrase.forceActiveFocus();
    }

    // As an import, so that whatever the editor does not show is kept.
    function save(): void {
        if (!editing) {
            panel.ctl(["commands", "set", "--script", script.text, "--lang", language, ...(destructive ? ["--destructive"] : []), "--", phrase.text], null);
            return;
        }
        const changed = Object.assign({}, editing, { phrases: [phrase.text, ...editing.phrases.slice(1)], run: script.text, lang: language, destructive: destructive });
        ["id", "source", "blocked"].forEach(key => delete changed[key]);
        panel.ctl(["commands", "import", "-"], JSON.stringify({ [editing.id]: changed }));
    }

    Heading {
        text: page.commands.empty ? "You have no commands yet" : "Commands"
    }

    Repeater {
        model: page.commands.rows

        Line {
            id: row

            required property var modelData

            name: modelData.phrases[0]
            note: modelData.blocked ? "Blocked, since it failed: " + modelData.blocked : modelData.description || String(modelData.run ?? "")
            alarming: !!modelData.blocked

            Action {
                label: row.modelData.blocked ? "Unblock" : "Run"
                onClicked: page.panel.ctl(["commands", row.modelData.blocked ? "unblock" : "run", "--", row.modelData.id], null)
            }

            Action {
                visible: typeof row.modelData.run === "string"
                label: "Edit"
                onClicked: page.edit(row.modelData)
            }

            Action {
                label: "History"
                onClicked: page.panel.ctl(["commands", "history", "--", row.modelData.id], null)
            }

            Careful {
                name: "Remove"
                onConfirmed: page.panel.ctl(["commands", "remove", "--", row.modelData.id], null)
            }
        }
    }

    Heading {
        text: page.editing ? "Edit " + page.editing.id : "Add a command"
    }

    Field {
        id: phrase
        Layout.fillWidth: true
        placeholderText: "What you say, such as: note {text:text}"
    }

    Source {
        id: script
        placeholderText: "The script. Slots arrive as its arguments."
    }

    RowLayout {
        Choice {
            Layout.fillWidth: true
            options: ["bash", "python", "node", "ruby"]
            value: page.language
            onChosen: language => page.language = language
        }

        Action {
            label: "Asks first"
            selected: page.destructive
            onClicked: page.destructive = !page.destructive
        }

        Action {
            visible: !!page.editing
            label: "New"
            onClicked: page.edit(null)
        }

        Action {
            label: "Save"
            enabled: phrase.text !== "" && script.text !== ""
            onClicked: page.save()
        }
    }

    AskAi {
        panel: page.panel
        opening: page.editing ? `change my ${page.editing.id} command to` : "add a command that"
    }

    Heading {
        text: "Export and import"
    }

    Transfer {
        panel: page.panel
        file: "~/omatron-commands.json"
        exportArgs: ["commands", "export"]
        importArgs: ["commands", "import"]
    }
}
