// The plugin's kinds of layer: two that are clear, and a card that takes the keyboard once it is opened.
import Quickshell
import Quickshell.Io
import Quickshell.Wayland

ShellRoot {
    Variants {
        model: ["omatron-glow", "omatron-hud"]

        PanelWindow {
            required property string modelData

            anchors { top: true; bottom: true; left: true; right: true }
            color: "transparent"
            mask: Region {}
            WlrLayershell.namespace: modelData
        }
    }

    PanelWindow {
        id: card

        visible: false
        WlrLayershell.namespace: "omatron-approval"
        WlrLayershell.keyboardFocus: WlrKeyboardFocus.Exclusive
    }

    IpcHandler {
        target: "card"

        function open(): void {
            card.visible = true;
        }
    }
}
