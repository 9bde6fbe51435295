import QtQuick
import QtQuick.Layouts
import qs.Commons as Commons

// A name and a note on the left, and controls on the right.
RowLayout {
    id: root

    property string name
    property string note
    property bool alarming
    property int lines: 3

    Layout.fillWidth: true
    spacing: Commons.Style.spacing.md

    ColumnLayout {
        Layout.fillWidth: true
        Layout.minimumWidth: Commons.Style.space(120)
        spacing: Commons.Style.spacing.xxs

        Label {
            Layout.fillWidth: true
            text: root.name.slice(0, 200 * root.lines)
            maximumLineCount: root.lines
        }

        Label {
            Layout.fillWidth: true
            visible: text !== ""
            text: root.note.slice(0, 200 * root.lines)
            maximumLineCount: root.lines
            ink: root.alarming ? Commons.Color.urgent : Commons.Color.popups.text
            quiet: true
        }
    }
}
