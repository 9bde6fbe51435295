import QtQuick.Layouts
import qs.Commons as Commons

Label {
    Layout.fillWidth: true
    Layout.topMargin: parent.children[0] === this ? 0 : Commons.Style.spacing.panelGap
    font.pixelSize: Commons.Style.font.title
    font.bold: true
}
