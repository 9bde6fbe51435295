import QtQuick
import QtQuick.Controls.Basic as Controls
import qs.Commons as Commons

// Stands in for Omarchy's control of this name.
Controls.TextField {
    id: root

    property bool password

    echoMode: password ? TextInput.Password : TextInput.Normal
    color: Commons.Color.foreground
    selectionColor: Qt.alpha(Commons.Color.accent, 0.4)
    font.family: Commons.Style.font.family
    font.pixelSize: Commons.Style.font.body
    padding: Commons.Style.spacing.md

    background: Rectangle {
        radius: Commons.Style.cornerRadius
        color: Qt.alpha(Commons.Color.foreground, 0.04)
        border.color: root.activeFocus ? Commons.Color.accent : Qt.alpha(Commons.Color.foreground, 0.4)
    }
}
