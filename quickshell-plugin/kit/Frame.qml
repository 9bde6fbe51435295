import QtQuick
import qs.Commons as Commons
import qs.Ui as Ui

// A card in the look of one of the theme's surfaces.
Ui.BorderSurface {
    // "popups", "menu" or "polkit".
    required property string section
    required property color edge
    property string token: "border"

    radius: Commons.Style.cornerRadius
    borderSpec: Commons.Border.surfaceSpec(section, token, edge, Commons.Style.space(2), "border-alpha")

    // A click on the card is no click beside it.
    MouseArea {
        anchors.fill: parent
    }
}
