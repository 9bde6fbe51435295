import QtQuick
import qs.Commons as Commons

// Stands in for Omarchy's control of this name.
Rectangle {
    id: root

    property alias text: label.text
    property color foreground: Commons.Color.foreground
    property bool selected
    property bool bordered
    property bool focusable
    property bool leftAlign

    signal clicked

    implicitWidth: label.implicitWidth + 2 * Commons.Style.spacing.xl
    implicitHeight: Commons.Style.spacing.controlHeight
    radius: Commons.Style.cornerRadius
    color: Qt.alpha(foreground, selected ? 0.18 : mouse.containsMouse ? 0.08 : 0)
    border.color: activeFocus ? Commons.Color.accent : Qt.alpha(foreground, bordered ? 0.4 : 0)
    activeFocusOnTab: focusable
    Keys.onReturnPressed: clicked()
    Keys.onSpacePressed: clicked()

    Text {
        id: label
        x: root.leftAlign ? Commons.Style.spacing.xl : (root.width - width) / 2
        anchors.verticalCenter: parent.verticalCenter
        color: root.foreground
        font.family: Commons.Style.font.family
        font.pixelSize: Commons.Style.font.body
        font.bold: root.selected
    }

    MouseArea {
        id: mouse
        anchors.fill: parent
        hoverEnabled: true
        onClicked: root.clicked()
    }
}
