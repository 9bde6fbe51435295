pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import qs.Commons as Commons
import qs.Ui as Ui
import "kit"

// Type or dictate a request, see what it would do, and send it.
Overlay {
    id: root

    required property Link link

    property var preview: ({})
    readonly property var completions: (preview.completions ?? []).slice(0, 6)
    property int chosen: -1
    property bool recording
    property string problem

    signal dismissed
    signal sent(string text)

    function refresh(): void {
        const text = field.text;
        link.call("preview", { text: text }, reply => {
            if (field?.text !== text)
                return;
            preview = reply.value ?? {};
            problem = reply.error ?? "";
            chosen = -1;
        });
    }

    function complete(index: int): void {
        // A slot is left for the person to fill.
        field.text = completions[index]?.replace(/[{<…].*/, "") ?? field.text;
    }

    function dictate(): void {
        if (recording) {
            link.call("stop", {}, null);
            return;
        }
        recording = true;
        link.call("record", {}, reply => {
            if (!field)
                return;
            recording = false;
            problem = reply.error ?? "";
            field.insert(field.cursorPosition, reply.value ?? "");
        });
    }

    name: "prompt"
    takesKeyboard: true
    color: Commons.Color.menu.scrim
    Component.onCompleted: refresh()
    Component.onDestruction: if (recording) link.call("stop", {}, null)

    MouseArea {
        anchors.fill: parent
        onClicked: root.dismissed()
    }

    Frame {
        section: "menu"
        edge: Commons.Color.menu.border
        color: Commons.Color.menu.background
        anchors.horizontalCenter: parent.horizontalCenter
        y: Math.round(parent.height / 4)
        width: Math.min(Commons.Style.space(600), parent.width - 2 * Commons.Style.gapsOut)
        height: column.implicitHeight + 2 * column.anchors.margins

        ColumnLayout {
            id: column
            anchors { left: parent.left; right: parent.right; top: parent.top; margins: Commons.Style.spacing.panelPadding }
            spacing: Commons.Style.spacing.lg

            RowLayout {
                spacing: Commons.Style.spacing.controlGap

                Ui.TextField {
                    id: field
                    Layout.fillWidth: true
                    focus: true
                    placeholderText: "What should happen?"
                    font.pixelSize: Commons.Style.font.title
                    onTextChanged: root.refresh()
                    onAccepted: root.chosen >= 0 ? root.complete(root.chosen) : text.trim() !== "" && root.sent(text)
                    Keys.onEscapePressed: root.dismissed()
                    Keys.onTabPressed: root.complete(Math.max(0, root.chosen))
                    Keys.onDownPressed: root.chosen = Math.min(root.chosen + 1, root.completions.length - 1)
                    Keys.onUpPressed: root.chosen = Math.max(root.chosen - 1, -1)
                    Keys.onPressed: event => {
                        event.accepted = event.key === Qt.Key_D && event.modifiers === Qt.ControlModifier;
                        if (event.accepted)
                            root.dictate();
                    }
                }

                Action {
                    Layout.fillHeight: true
                    label: root.recording ? "Stop" : "Dictate"
                    selected: root.recording
                    focusable: false
                    onClicked: root.dictate()
                }
            }

            Label {
                readonly property var effects: root.preview.effects ?? []

                Layout.fillWidth: true
                visible: text !== ""
                text: root.problem || effects.map(effect => "→ " + effect).join("\n") || (field.text !== "" && root.completions.length === 0 && root.preview.obstacle?.message) || ""
                ink: root.problem ? Commons.Color.urgent : effects.length > 0 ? Commons.Color.menu.selectedText : Commons.Color.menu.text
                maximumLineCount: 8
            }

            Repeater {
                model: root.completions

                Label {
                    id: completion

                    required property string modelData
                    required property int index

                    Layout.fillWidth: true
                    text: modelData
                    leftPadding: Commons.Style.spacing.lg
                    maximumLineCount: 1
                    ink: index === root.chosen ? Commons.Color.menu.selectedText : Commons.Color.menu.text

                    Rectangle {
                        anchors { fill: parent; topMargin: -Commons.Style.spacing.sm; bottomMargin: -Commons.Style.spacing.sm }
                        z: -1
                        visible: completion.index === root.chosen
                        radius: Commons.Style.cornerRadius
                        color: Commons.Color.menu.selectedBackground
                    }

                    TapHandler {
                        onTapped: root.complete(completion.index)
                    }
                }
            }

            Label {
                Layout.fillWidth: true
                text: "Enter sends · Tab completes · Ctrl+D dictates · Esc closes"
                ink: Commons.Color.menu.text
                quiet: true
            }
        }
    }
}
