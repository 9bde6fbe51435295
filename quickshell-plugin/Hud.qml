pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import Quickshell
import qs.Commons as Commons
import "kit"

// What is being heard, what was done or why not, and an agent's progress. It takes no input.
Overlay {
    id: root

    required property Link link

    property string headline
    property string detail
    property bool failed
    property bool metering
    readonly property var modes: ({ command: "Listening", confirm: "Say yes or no" })

    function present(newHeadline: string, newDetail: string, milliseconds: int): void {
        headline = newHeadline;
        detail = newDetail;
        metering = failed = false;
        visible = true;
        fade.stop();
        fade.interval = milliseconds;
        if (milliseconds > 0)
            fade.start();
    }

    function begin(words: string): void {
        present("Working", words, 0);
    }

    // Longer text stays longer.
    function finish(message: string, isFailure: bool): void {
        present(message, "", Math.min(12000, (isFailure ? 3000 : 1200) + 40 * message.length));
        failed = isFailure;
    }

    name: "hud"
    visible: false
    mask: Region {}
    anchors { top: false; left: false; right: false }
    implicitWidth: Commons.Style.space(560)
    implicitHeight: Commons.Style.space(200)

    Timer {
        id: fade
        onTriggered: root.visible = false
    }

    Connections {
        target: root.link

        function onAnnounced(event: var): void {
            const free = root.link.activity !== "listening";
            switch (event.event) {
            case "listening":
                root.present(event.ready ? root.modes[event.mode] ?? "Dictating" : "Waiting for the microphone", "", 0);
                root.metering = true;
                meter.levels = [];
                break;
            case "level":
                meter.levels = [event.level, ...meter.levels].slice(0, meter.bars);
                break;
            case "heard":
                root.detail = event.text.length > 160 ? "…" + event.text.slice(-160) : event.text;
                break;
            case "working":
                root.begin(root.detail);
                break;
            case "idle":
                root.visible = fade.running;
                break;
            case "result":
                root.finish(event.message, !!event.error);
                break;
            case "acted":
                if (free)
                    root.present(event.message, event.who, 2500);
                break;
            case "progress":
                if (free)
                    root.present("The agent is working", event.text, 30000);
                break;
            case "recap":
                if (free) {
                    root.present(event.ok ? "The agent is done" : "The agent stopped", event.text, 12000);
                    root.failed = !event.ok;
                }
                break;
            }
        }
    }

    Frame {
        section: "popups"
        token: root.failed ? "border-error" : "border"
        edge: root.failed ? Commons.Color.urgent : Commons.Color.popups.border
        color: Commons.Color.popups.background
        anchors { bottom: parent.bottom; bottomMargin: Commons.Style.space(48); horizontalCenter: parent.horizontalCenter }
        width: Math.min(parent.width, row.implicitWidth + 2 * row.anchors.margins)
        height: row.implicitHeight + 2 * row.anchors.margins

        RowLayout {
            id: row
            anchors { left: parent.left; right: parent.right; top: parent.top; margins: Commons.Style.spacing.popupPadding }
            spacing: Commons.Style.spacing.panelGap

            Meter {
                id: meter
                visible: root.metering
            }

            ColumnLayout {
                spacing: Commons.Style.spacing.sm

                Label {
                    Layout.fillWidth: true
                    text: root.headline.slice(0, 600)
                    maximumLineCount: root.detail === "" ? 6 : 2
                    font.pixelSize: Commons.Style.font.title
                }

                Label {
                    Layout.fillWidth: true
                    visible: text !== ""
                    text: root.detail.slice(0, 600)
                    maximumLineCount: 4
                    quiet: true
                    font.pixelSize: Commons.Style.font.body
                }
            }
        }
    }
}
