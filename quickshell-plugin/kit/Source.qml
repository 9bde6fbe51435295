import QtQuick
import QtQuick.Controls.Basic as Controls
import QtQuick.Layouts
import qs.Commons as Commons

// An editor for a few lines of script.
Controls.TextArea {
    id: root

    Layout.fillWidth: true
    Layout.minimumHeight: 2 * Commons.Style.spacing.controlHeight
    textFormat: TextEdit.PlainText
    wrapMode: TextEdit.Wrap
    color: Commons.Color.popups.text
    placeholderTextColor: Qt.alpha(color, 0.5)
    font.family: Commons.Style.font.family
    font.pixelSize: Commons.Style.font.body
    activeFocusOnTab: true
    Keys.onTabPressed: nextItemInFocusChain().forceActiveFocus(Qt.TabFocusReason)
    Keys.onBacktabPressed: nextItemInFocusChain(false).forceActiveFocus(Qt.BacktabFocusReason)

    background: Rectangle {
        radius: Commons.Style.cornerRadius
        color: Qt.alpha(root.color, root.activeFocus ? 0.08 : 0.04)
        border.color: root.activeFocus ? Commons.Color.accent : Qt.alpha(root.color, 0.4)
    }
}
