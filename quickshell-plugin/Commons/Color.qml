pragma Singleton
pragma ComponentBehavior: Bound
import QtQuick

// Stands in for Omarchy's colour tokens. Edit these five to theme the stand-alone shell.
QtObject {
    id: root

    readonly property color foreground: "#d5d9e0"
    readonly property color background: "#16191f"
    readonly property color accent: "#7fb4e8"
    readonly property color urgent: "#ec7f86"
    readonly property color muted: "#8790a0"

    readonly property Surface popups: Surface {}
    readonly property Surface menu: Surface {}
    readonly property Surface polkit: Surface {}

    component Surface: QtObject {
        readonly property color background: root.background
        readonly property color text: root.foreground
        readonly property color textError: root.urgent
        readonly property color border: root.accent
        readonly property color borderError: root.urgent
        readonly property color accent: root.accent
        readonly property color selectedText: root.accent
        readonly property color selectedBackground: Qt.alpha(root.foreground, 0.08)
        readonly property color scrim: Qt.alpha(root.background, 0.5)
    }
}
