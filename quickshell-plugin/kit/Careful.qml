import QtQuick
import qs.Commons as Commons

// A button that acts on its second press.
Action {
    id: root

    required property string name
    property string question: "Sure?"

    signal confirmed

    label: doubt.running ? question : name
    foreground: doubt.running ? Commons.Color.urgent : Commons.Color.foreground
    onClicked: {
        doubt.running = !doubt.running;
        if (!doubt.running)
            confirmed();
    }

    Timer {
        id: doubt
        interval: 5000
    }
}
