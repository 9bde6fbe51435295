pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import "../kit"

Page {
    id: page

    readonly property Query jobs: Query {
        panel: page.panel
        args: ["jobs", "--json"]
    }
    readonly property Query runs: Query {
        panel: page.panel
        args: ["job-history", "--json"]
    }
    // The job in the editor, or null for a new one.
    property var editing: null
    property string kind: "reminder"

    function edit(job: var): void {
        editing = job;
        kind = job?.run?.script ? "routine" : "reminder";
        moment.text = job?.when ?? "";
        content.text = job?.text ?? "";
        script.text = job?.run?.script?.source ?? "";
        moment.forceActiveFocus();
    }

    function save(): void {
        if (kind === "routine") {
            const verb = editing?.recurrent === false ? "once" : "set";
            panel.ctl(["routines", verb, "--script=" + script.text, "--lang", editing?.run.script.lang ?? "bash", "--", content.text, moment.text], null);
        } else if (editing) {
            const changes = [moment.text !== editing.when && "--when=" + moment.text, content.text !== editing.text && "--text=" + content.text];
            panel.ctl(["job-edit", editing.id, ...changes.filter(Boolean)], null);
        } else {
            panel.ctl(["remind", "--", moment.text, content.text], null);
        }
    }

    Heading {
        text: page.jobs.empty ? "Nothing is scheduled" : "Reminders, routines and tasks"
    }

    Repeater {
        model: page.jobs.rows.slice(0, 100)

        Line {
            id: row

            required property var modelData
            readonly property bool stopped: ["paused", "blocked"].includes(modelData.state)

            name: modelData.text
            note: [modelData.kind, modelData.status].filter(Boolean).join(" · ")
            alarming: ["blocked", "expired", "damaged"].includes(modelData.state)

            Action {
                label: row.stopped ? "Resume" : "Run"
                onClicked: page.panel.ctl([row.stopped ? "job-resume" : "job-run", row.modelData.id], null)
            }

            Action {
                visible: !!row.modelData.expires
                label: "Renew"
                onClicked: page.panel.ctl(["job-renew", row.modelData.id], null)
            }

            Action {
                label: "Edit"
                onClicked: page.edit(row.modelData)
            }

            Careful {
                name: "Cancel"
                onConfirmed: page.panel.ctl(["job-cancel", row.modelData.id], null)
            }
        }
    }

    Heading {
        text: page.editing ? "Edit this " + page.editing.kind : "Add one"
    }

    RowLayout {
        Field {
            id: moment
            Layout.fillWidth: true
            placeholderText: "When: tomorrow at 3pm, every weekday at 8:30"
        }

        Choice {
            visible: !page.editing
            options: [["reminder", "Reminder"], ["routine", "Routine"]]
            value: page.kind
            onChosen: kind => page.kind = kind
        }

        Action {
            visible: !!page.editing
            label: "New"
            onClicked: page.edit(null)
        }
    }

    Field {
        id: content
        Layout.fillWidth: true
        // A routine is replaced by its name.
        readOnly: !!page.editing && page.kind === "routine"
        placeholderText: page.kind === "reminder" ? "What to remind you of" : "Its name"
    }

    Source {
        id: script
        visible: page.kind === "routine"
        placeholderText: "The bash script to run"
    }

    Action {
        Layout.alignment: Qt.AlignRight
        label: "Save"
        enabled: moment.text !== "" && content.text !== "" && (!script.visible || script.text !== "")
        onClicked: page.save()
    }

    AskAi {
        panel: page.panel
        opening: page.editing?.kind === "routine" ? `change my ${page.editing.id} routine to` : "add a routine that"
    }

    Heading {
        text: "Export and import"
    }

    Transfer {
        panel: page.panel
        file: "~/omatron-jobs.json"
        exportArgs: ["job-export"]
        importArgs: ["job-import"]
    }

    Heading {
        visible: page.runs.rows.length > 0
        text: "Past runs"
    }

    Repeater {
        model: page.runs.rows.slice(0, 30)

        Line {
            required property var modelData

            name: modelData.text
            note: [Qt.formatDateTime(new Date(modelData.at), "ddd hh:mm"), modelData.result, modelData.detail].filter(Boolean).join(" · ")
            alarming: !["done", "late"].includes(modelData.result)
        }
    }
}
