import QtQuick
import QtQuick.Layouts

// Has a model draft something, which comes back as an approval card.
RowLayout {
    id: root

    required property var panel
    // How the request begins.
    required property string opening

    Field {
        id: wish
        Layout.fillWidth: true
        placeholderText: root.opening + "…"
        onAccepted: button.clicked()
    }

    Action {
        id: button
        label: "Ask AI"
        enabled: wish.text !== ""
        onClicked: root.panel.ask("say", { text: `${root.opening} ${wish.text}` })
    }
}
