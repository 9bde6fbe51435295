pragma ComponentBehavior: Bound
import QtQuick
import qs.Commons as Commons

// One of a few values, each a button.
Row {
    id: root

    // Values, or pairs of a value and its label.
    property var options: []
    property var value

    signal chosen(var value)

    spacing: Commons.Style.spacing.sm

    Repeater {
        // By count, so that a new status does not rebuild the buttons and lose the focus.
        model: root.options.length

        Action {
            required property int index
            readonly property var option: typeof root.options[index] === "string" ? [root.options[index], root.options[index]] : root.options[index]

            label: option[1]
            selected: option[0] === root.value
            onClicked: root.chosen(option[0])
        }
    }
}
