import QtQuick

// A line for one setting: buttons where it has options, else a field.
Line {
    id: root

    required property var panel
    required property string key
    property var options: typeof value === "boolean" ? [[true, "On"], [false, "Off"]] : []
    property string placeholder
    readonly property var value: panel.link.setting(key)

    Choice {
        visible: root.options.length > 0
        options: root.options
        value: root.value ?? ""
        onChosen: value => root.panel.set(root.key, value)
    }

    Field {
        visible: root.options.length === 0
        text: root.value ?? ""
        placeholderText: root.placeholder
        onEditingFinished: if (text !== String(root.value ?? "")) root.panel.set(root.key, text)
    }
}
