pragma ComponentBehavior: Bound
import QtQuick
import qs.Commons as Commons

// Recent levels as bars.
Row {
    id: root

    // From 0 to 1, the newest first.
    property var levels: []
    readonly property int bars: 9

    height: Commons.Style.font.heading
    spacing: Commons.Style.spacing.xxs

    Repeater {
        model: root.bars

        Item {
            id: bar

            required property int index

            width: Commons.Style.space(3)
            height: Commons.Style.font.heading

            Rectangle {
                anchors.verticalCenter: parent.verticalCenter
                width: bar.width
                height: Math.max(bar.width, bar.height * (root.levels[root.bars - 1 - bar.index] ?? 0))
                color: Commons.Color.accent
            }
        }
    }
}
