pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import qs.Commons as Commons
import "kit"

// Settings, policy and records. Tab moves through it, and Ctrl with a digit opens a page.
Overlay {
    id: root

    required property Link link

    readonly property list<string> pages: ["Voice", "AI", "Policy", "Commands", "Jobs", "Memory", "History", "Audit", "Talk"]
    property int page
    property string notice
    property bool failed
    // Counts finished commands, so that lists know when to load again.
    property int revision

    signal dismissed

    function tell(reply: var): void {
        failed = !reply.ok;
        notice = (reply.error ?? reply.value).trim();
        revision++;
    }

    // Runs `omatronctl` and shows its answer.
    function ctl(args: var, input: var): void {
        ask("ctl", { args: args, input: input });
    }

    function ask(name: string, request: var): void {
        failed = false;
        notice = "Working…";
        link.call(name, request, reply => root?.tell(reply));
    }

    function set(key: string, value: var): void {
        ctl(value === "" ? ["config", "unset", key] : ["config", "set", key, String(value)], null);
    }

    function open(index: int): void {
        page = (index + pages.length) % pages.length;
        notice = "";
        scroller.scrollTo(0);
        loader.setSource(`pages/${link.connected ? pages[page] : "Missing"}Page.qml`, { panel: root });
    }

    name: "panel"
    takesKeyboard: true
    color: Commons.Color.menu.scrim
    Component.onCompleted: open(0)

    Connections {
        target: root.link

        function onConnectedChanged(): void {
            root.open(root.page);
        }
    }

    MouseArea {
        anchors.fill: parent
        onClicked: root.dismissed()
    }

    Frame {
        id: card
        section: "popups"
        edge: Commons.Color.popups.border
        color: Commons.Color.popups.background
        anchors.centerIn: parent
        width: Math.min(Commons.Style.space(860), parent.width - 2 * Commons.Style.gapsOut)
        height: Math.min(Commons.Style.space(620), parent.height * 0.88)
        focus: true
        Keys.onEscapePressed: root.dismissed()
        Keys.onPressed: event => {
            const digit = event.key - Qt.Key_1;
            if (event.modifiers & Qt.ControlModifier && digit >= 0 && digit < root.pages.length) {
                card.forceActiveFocus();
                // Opening it afresh would drop what was typed there.
                if (digit !== root.page)
                    root.open(digit);
            } else if (event.key === Qt.Key_PageDown || event.key === Qt.Key_PageUp) {
                scroller.page(event.key === Qt.Key_PageDown ? 1 : -1);
            } else if (event.key === Qt.Key_Down || event.key === Qt.Key_Up) {
                card.forceActiveFocus();
                root.open(root.page + (event.key === Qt.Key_Down ? 1 : -1));
            } else if (event.key === Qt.Key_Tab && card.activeFocus) {
                card.nextItemInFocusChain().forceActiveFocus(Qt.TabFocusReason);
                event.accepted = true;
            }
        }

        RowLayout {
            anchors { fill: parent; margins: Commons.Style.spacing.panelPadding }
            spacing: Commons.Style.spacing.panelPadding

            ColumnLayout {
                Layout.fillWidth: false
                Layout.preferredWidth: Commons.Style.space(130)
                spacing: Commons.Style.spacing.sm

                Label {
                    Layout.bottomMargin: Commons.Style.spacing.xl
                    text: "Omatron"
                    ink: Commons.Color.accent
                    font.pixelSize: Commons.Style.font.heading
                    font.bold: true
                }

                Repeater {
                    model: root.pages

                    Action {
                        required property string modelData
                        required property int index

                        Layout.fillWidth: true
                        label: modelData
                        selected: index === root.page
                        enabled: root.link.connected
                        leftAlign: true
                        bordered: false
                        focusable: false
                        onClicked: root.open(index)
                    }
                }

                Label {
                    Layout.fillWidth: true
                    Layout.fillHeight: true
                    verticalAlignment: Text.AlignBottom
                    text: "↑ ↓  page\nTab  control\nEsc  close"
                    quiet: true
                }
            }

            Rectangle {
                Layout.fillHeight: true
                implicitWidth: Commons.Style.spacing.hairline
                color: Qt.alpha(Commons.Color.popups.text, 0.15)
            }

            ColumnLayout {
                spacing: Commons.Style.spacing.lg

                Scroller {
                    id: scroller
                    Layout.fillWidth: true
                    Layout.fillHeight: true

                    Loader {
                        id: loader
                        Layout.fillWidth: true
                    }
                }

                Label {
                    readonly property string broken: root.link.status?.settingsError ?? root.link.status?.policyError ?? ""

                    Layout.fillWidth: true
                    visible: text !== ""
                    text: root.notice.slice(0, 2000) || broken
                    ink: root.failed || root.notice === "" ? Commons.Color.urgent : Commons.Color.accent
                    maximumLineCount: 10
                }
            }
        }
    }
}
