pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import Quickshell
import Quickshell.Wayland
import qs.Commons as Commons
import "kit"

// The approval card. No ordinary typing can approve: that takes a click or a chord, once it is armed.
Scope {
    id: root

    required property Link link

    readonly property var question: link.questions[0] ?? null
    readonly property string questionId: question?.id ?? ""
    readonly property bool dictating: link.activity === "listening" && link.mode !== "confirm"
    readonly property bool paused: idle.isIdle && !dictating
    property bool armed
    property bool hasKeyboard
    property double now

    readonly property var choices: ({
        once: { label: "Allow once", letter: "Y" },
        task: { label: "For this task", letter: "T" },
        always: { label: "Always", letter: "A" }
    })

    function answer(choice: string): void {
        if (!question || (choice !== "deny" && !(armed && question.offers.includes(choice))))
            return;
        courier.answers.push({ question: questionId, answer: choice });
        courier.restart();
        link.forget(questionId);
    }

    onPausedChanged: hasKeyboard = hasKeyboard || (paused && question !== null)
    onQuestionIdChanged: {
        armed = false;
        now = Date.now();
        details.scrollTo(0);
        if (questionId === "")
            hasKeyboard = false;
        else
            arming.restart();
    }

    Timer {
        id: arming
        interval: 600
        onTriggered: root.armed = root.question !== null
    }

    // Answers leave after the card has, so that what was approved finds its window uncovered.
    Timer {
        id: courier

        property var answers: []

        interval: 50
        onTriggered: answers.splice(0).forEach(answer => root.link.call("answer", answer, null))
    }

    Timer {
        running: root.question !== null
        interval: 1000
        repeat: true
        onTriggered: root.now = Date.now()
    }

    IdleMonitor {
        id: idle
        enabled: root.question !== null
        timeout: 0.7
        respectInhibitors: false
    }

    Overlay {
        name: "approval"
        visible: root.question !== null
        takesKeyboard: root.hasKeyboard
        color: Commons.Color.polkit.scrim

        Frame {
            id: card

            readonly property bool dangerous: root.question?.dangerous ?? false

            section: "polkit"
            token: dangerous ? "border-error" : "border"
            edge: dangerous ? Commons.Color.polkit.borderError : Commons.Color.polkit.border
            color: Commons.Color.polkit.background
            anchors.centerIn: parent
            width: Math.min(Commons.Style.space(620), parent.width - 2 * Commons.Style.gapsOut)
            height: Math.min(column.implicitHeight + 2 * column.anchors.margins, parent.height * 0.85)
            focus: true
            Keys.onPressed: event => {
                const chord = (event.modifiers & ~Qt.KeypadModifier) === (Qt.ControlModifier | Qt.AltModifier);
                const choice = Object.keys(root.choices).find(name => root.choices[name].letter.charCodeAt(0) === event.key);
                if (event.key === Qt.Key_PageDown || event.key === Qt.Key_Down)
                    details.page(1);
                else if (event.key === Qt.Key_PageUp || event.key === Qt.Key_Up)
                    details.page(-1);
                else if (!event.isAutoRepeat && event.key === Qt.Key_Escape)
                    root.answer("deny");
                else if (!event.isAutoRepeat && chord && choice)
                    root.answer(choice);
                event.accepted = true;
            }

            ColumnLayout {
                id: column
                anchors { fill: parent; margins: Commons.Style.spacing.panelPadding }
                spacing: Commons.Style.spacing.panelGap

                RowLayout {
                    spacing: Commons.Style.spacing.panelGap

                    Words {
                        text: "Asked by " + (root.question?.who ?? "")
                        ink: card.dangerous ? Commons.Color.polkit.textError : Commons.Color.polkit.accent
                        maximumLineCount: 2
                        font.pixelSize: Commons.Style.font.title
                        font.bold: true
                    }

                    Words {
                        readonly property int seconds: Math.max(0, Math.round(((root.question?.expiresAt ?? 0) - root.now) / 1000))
                        readonly property int others: root.link.questions.length - 1

                        Layout.fillWidth: false
                        text: (others > 0 ? `${others} more waiting · ` : "") + `${seconds} s left`
                        quiet: true
                    }
                }

                Scroller {
                    id: details
                    Layout.fillWidth: true
                    Layout.fillHeight: true
                    spacing: Commons.Style.spacing.panelGap

                    Words {
                        visible: !!root.question?.heard
                        text: `Heard: “${root.question?.heard}”`
                        quiet: true
                        font.pixelSize: Commons.Style.font.body
                    }

                    Repeater {
                        model: root.question?.steps ?? []

                        ColumnLayout {
                            id: step

                            required property var modelData
                            required property int index

                            spacing: Commons.Style.spacing.md

                            Words {
                                text: (root.question?.steps.length > 1 ? `${step.index + 1}. ` : "") + step.modelData.summary
                                font.pixelSize: Commons.Style.font.title
                            }

                            Words {
                                visible: text !== ""
                                text: step.modelData.detail ?? ""
                                padding: Commons.Style.spacing.lg
                                font.family: Commons.Style.font.family

                                Rectangle {
                                    anchors.fill: parent
                                    z: -1
                                    radius: Commons.Style.cornerRadius
                                    color: Qt.alpha(Commons.Color.polkit.text, 0.07)
                                }
                            }

                            Words {
                                text: "Rule: " + step.modelData.rule
                                quiet: true
                            }
                        }
                    }
                }

                Words {
                    visible: text !== ""
                    text: [details.overflows ? "Scroll, or press Page Down, to see all of it." : "", root.question?.grant ? `A grant covers ${root.question.grant}.` : ""].join(" ").trim()
                    maximumLineCount: 4
                    quiet: true
                }

                RowLayout {
                    spacing: Commons.Style.spacing.controlGap

                    Repeater {
                        model: ["deny", ...(root.question?.offers ?? []).slice().reverse()]

                        ColumnLayout {
                            id: offer

                            required property string modelData
                            readonly property var choice: root.choices[modelData]

                            Layout.preferredWidth: 1
                            spacing: Commons.Style.spacing.sm

                            Action {
                                Layout.fillWidth: true
                                label: offer.choice?.label ?? "Deny"
                                foreground: Commons.Color.polkit.text
                                focusable: false
                                enabled: !offer.choice || root.armed
                                onClicked: root.answer(offer.modelData)
                            }

                            Words {
                                text: offer.choice ? "Ctrl+Alt+" + offer.choice.letter : "Esc"
                                horizontalAlignment: Text.AlignHCenter
                                opacity: root.hasKeyboard ? 1 : 0.3
                                quiet: true
                            }
                        }
                    }
                }
            }
        }
    }

    component Words: Label {
        Layout.fillWidth: true
        ink: Commons.Color.polkit.text
    }
}
