import QtQuick.Layouts
import qs.Commons as Commons
import qs.Ui as Ui

Ui.TextField {
    // Omarchy darkens the text colour for this, which in a light theme looks like something typed.
    placeholderTextColor: Qt.alpha(color, 0.45)
    Layout.preferredWidth: Commons.Style.spacing.dropdownWidth
}
