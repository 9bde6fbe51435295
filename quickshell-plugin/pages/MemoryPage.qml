pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import "../kit"

Page {
    id: page

    readonly property Query memory: Query {
        panel: page.panel
        args: ["memory", "--json"]
    }
    readonly property var preferences: Object.entries(memory.value?.preferences ?? {}).map(([key, value]) => ({ handle: key, name: value, note: key }))
    readonly property var notes: (memory.value?.notes ?? []).map(note => ({ handle: note.text, name: note.text, note: note.ts }))

    Heading {
        text: list.count === 0 ? "Models remember nothing" : "What models remember"
    }

    Repeater {
        id: list
        model: [...page.preferences, ...page.notes]

        Line {
            id: row

            required property var modelData

            name: modelData.name
            note: modelData.note

            Careful {
                name: "Forget"
                onConfirmed: page.panel.ctl(["memory", "forget", "--", row.modelData.handle], null)
            }
        }
    }

    Field {
        Layout.fillWidth: true
        placeholderText: "Add a note, then Enter"
        onAccepted: {
            page.panel.ctl(["memory", "note", "--", text], null);
            clear();
        }
    }
}
