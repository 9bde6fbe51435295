import QtQuick.Layouts
import qs.Commons as Commons
import qs.Ui as Ui

Ui.TextField {
    Layout.preferredWidth: Commons.Style.spacing.dropdownWidth
}
