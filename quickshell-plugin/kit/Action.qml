import QtQuick
import qs.Ui as Ui

Ui.Button {
    property string label

    // Omarchy's button would read a tag as markup.
    text: label.replace(/</g, "‹").replace(/&/g, "＆")
    bordered: true
    focusable: true
    opacity: enabled ? 1 : 0.4
}
