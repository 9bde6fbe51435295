import QtQuick
import qs.Commons as Commons

// All text goes through this, so that none of it is read as markup.
Text {
    property bool quiet
    property color ink: Commons.Color.popups.text

    textFormat: Text.PlainText
    wrapMode: Text.Wrap
    elide: Text.ElideRight
    horizontalAlignment: Text.AlignLeft
    color: quiet ? Qt.alpha(ink, 0.72) : ink
    font.family: Commons.Style.font.menuFamily
    font.pixelSize: quiet ? Commons.Style.font.bodySmall : Commons.Style.font.body
}
