import Quickshell
import Quickshell.Wayland

// A layer over the whole of a monitor. With no screen set, the compositor picks the focused one.
PanelWindow { // qmllint disable uncreatable-type
    required property string name
    property bool takesKeyboard

    anchors { top: true; bottom: true; left: true; right: true }
    color: "transparent"
    exclusionMode: ExclusionMode.Ignore
    WlrLayershell.namespace: "omatron-" + name
    WlrLayershell.layer: WlrLayer.Overlay
    WlrLayershell.keyboardFocus: takesKeyboard ? WlrKeyboardFocus.Exclusive : WlrKeyboardFocus.None
}
