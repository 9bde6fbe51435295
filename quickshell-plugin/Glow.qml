pragma ComponentBehavior: Bound
import QtQuick
import Quickshell
import qs.Commons as Commons
import "kit"

// A glow at the edge of every monitor while a model is looking.
Scope {
    id: root

    required property Link link

    Timer {
        id: lit
        interval: 1500
    }

    Connections {
        target: root.link

        function onAnnounced(event: var): void {
            if (event.event === "looking")
                lit.restart();
        }
    }

    Variants {
        model: Quickshell.screens

        Overlay {
            id: layer

            required property ShellScreen modelData

            name: "glow"
            screen: modelData
            visible: lit.running
            mask: Region {}

            Repeater {
                model: 6

                Rectangle {
                    required property int index

                    anchors { fill: parent; margins: index * border.width }
                    color: "transparent"
                    border.width: Commons.Style.spacing.xxs
                    border.color: Qt.alpha(Commons.Color.accent, 0.8 / (1 + index * index / 2))
                }
            }
        }
    }
}
