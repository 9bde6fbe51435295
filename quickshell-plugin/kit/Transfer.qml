import QtQuick
import Quickshell

// Export to a file, and import from one after a preview.
Line {
    id: root

    required property var panel
    required property var exportArgs
    required property var importArgs
    property alias file: field.text
    readonly property string path: field.text.replace(/^~(?=\/)/, Quickshell.env("HOME"))

    name: "File"

    Field {
        id: field
    }

    Careful {
        name: "Export"
        question: "Write it?"
        onConfirmed: root.panel.ask("export", { args: root.exportArgs, file: root.path })
    }

    Action {
        label: "Preview"
        onClicked: root.panel.ctl([...root.importArgs, "--dry-run", "--", root.path], null)
    }

    Careful {
        name: "Import"
        onConfirmed: root.panel.ctl([...root.importArgs, "--", root.path], null)
    }
}
