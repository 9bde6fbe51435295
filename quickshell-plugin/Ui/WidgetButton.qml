import QtQuick
import qs.Commons as Commons

// Stands in for Omarchy's control of this name, so that the widget can sit in any Quickshell bar.
Item {
    id: root

    property var bar
    property alias text: label.text
    property string tooltipText
    property bool active
    property bool dimmed

    signal pressed(int button)

    implicitWidth: label.implicitWidth + 2 * Commons.Style.spacing.lg
    implicitHeight: Commons.Style.bar.sizeHorizontal
    opacity: dimmed ? 0.45 : 1

    Text {
        id: label
        anchors.centerIn: parent
        color: root.active ? Commons.Color.urgent : Commons.Color.foreground
        font.family: Commons.Style.font.family
        font.pixelSize: Commons.Style.font.body
    }

    MouseArea {
        anchors.fill: parent
        acceptedButtons: Qt.LeftButton | Qt.RightButton
        onClicked: mouse => root.pressed(mouse.button)
    }
}
