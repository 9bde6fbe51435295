import QtQuick
import QtQuick.Layouts
import qs.Commons as Commons

// A column that scrolls, and keeps the focused control in view.
Item {
    id: root

    default property alias content: column.data
    property alias spacing: column.spacing
    readonly property bool overflows: column.implicitHeight > height + 1
    readonly property Item focused: Window.activeFocusItem

    function scrollTo(y: real): void {
        view.contentY = Math.max(0, Math.min(y, column.implicitHeight - height));
    }

    function page(direction: real): void {
        scrollTo(view.contentY + direction * height * 0.8);
    }

    implicitHeight: column.implicitHeight
    onFocusedChanged: {
        let item = focused;
        while (item && item !== column)
            item = item.parent;
        if (item) {
            const top = focused.mapToItem(column, 0, 0).y, margin = Commons.Style.spacing.controlHeight;
            scrollTo(Math.min(Math.max(view.contentY, top + focused.height + margin - height), top - margin));
        }
    }

    Flickable {
        id: view
        anchors.fill: parent
        contentHeight: column.implicitHeight
        boundsBehavior: Flickable.StopAtBounds
        clip: true

        ColumnLayout {
            id: column
            width: view.width - Commons.Style.spacing.xl
            spacing: Commons.Style.spacing.lg
        }
    }

    Rectangle {
        visible: root.overflows
        anchors.right: parent.right
        y: view.visibleArea.yPosition * root.height
        width: Commons.Style.spacing.sm
        height: Math.max(width, view.visibleArea.heightRatio * root.height)
        radius: Commons.Style.cornerRadius
        color: Commons.Color.accent
    }
}
