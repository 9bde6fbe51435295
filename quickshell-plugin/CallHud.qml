pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import Quickshell
import qs.Commons as Commons
import "kit"

// For as long as a call lasts: its state, and each side's level and words. It takes no input.
Overlay {
    id: root

    required property Link link

    readonly property var call: link.conversation
    readonly property string headline: ({ connecting: "Connecting", reconnecting: "Reconnecting" })[call.phase] ?? "Conversation"

    name: "call"
    visible: call.phase !== "off"
    mask: Region {}
    anchors { bottom: false; left: false; right: false }
    implicitWidth: Commons.Style.space(520)
    implicitHeight: Commons.Style.space(200)

    Frame {
        section: "popups"
        edge: Commons.Color.popups.border
        color: Commons.Color.popups.background
        anchors { top: parent.top; topMargin: Commons.Style.space(40); left: parent.left; right: parent.right }
        height: column.implicitHeight + 2 * column.anchors.margins

        ColumnLayout {
            id: column
            anchors { left: parent.left; right: parent.right; top: parent.top; margins: Commons.Style.spacing.popupPadding }
            spacing: Commons.Style.spacing.lg

            Label {
                text: [root.headline, root.call.phone && "on the phone", root.call.muted && "muted"].filter(Boolean).join(" · ")
                ink: root.call.muted ? Commons.Color.urgent : Commons.Color.popups.text
                font.pixelSize: Commons.Style.font.title
            }

            Side {
                link: root.link
                speaker: "person"
                name: "You"
            }

            Side {
                link: root.link
                speaker: "omatron"
                name: "Omatron"
            }
        }
    }

    component Side: RowLayout {
        id: side

        required property Link link
        required property string speaker
        required property string name
        property var levels: []
        property string caption

        spacing: Commons.Style.spacing.panelGap

        Connections {
            target: side.link

            function onAnnounced(event: var): void {
                if (event.event === "levels")
                    side.levels = event.person + event.omatron > 0 ? [event[side.speaker], ...side.levels.slice(0, 8)] : [];
                else if (event.event === "caption" && event.speaker === side.speaker)
                    side.caption = event.text.replace(/\s+/g, " ");
                else if (event.event === "call" && event.phase === "off")
                    side.caption = "";
            }
        }

        Meter {
            levels: side.levels
        }

        Label {
            Layout.fillWidth: true
            text: (side.caption.length > 150 ? "…" + side.caption.slice(-150) : side.caption) || side.name
            quiet: side.caption === ""
            maximumLineCount: 3
            font.pixelSize: Commons.Style.font.body
        }
    }
}
