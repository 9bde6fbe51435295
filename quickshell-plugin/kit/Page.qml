import QtQuick.Layouts
import qs.Commons as Commons

// One page of the panel.
ColumnLayout {
    required property var panel
    readonly property var status: panel.link.status ?? ({})

    spacing: Commons.Style.spacing.lg
}
