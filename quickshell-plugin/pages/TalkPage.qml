pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import "../kit"

Page {
    id: page

    readonly property string engine: panel.link.setting("conversation.engine") ?? "offline"
    readonly property bool hosted: engine !== "offline"
    readonly property var call: panel.link.conversation
    readonly property Query phone: Query {
        panel: page.panel
        args: ["phone", "status", "--json"]
    }
    readonly property var served: phone.value

    Heading {
        text: "Phone"
    }

    Line {
        name: page.served ? "Scan the code, and accept the certificate once" : "Talk to this desktop from a phone on the same network"
        note: page.served ? `Whoever has the link acts as you until ${Qt.formatDateTime(new Date(page.served.expiresAt), "ddd hh:mm")}.` : "Nothing listens until you start it."

        Action {
            label: page.served ? "Stop" : "Start"
            onClicked: page.panel.link.call("ctl", { args: ["phone", page.served ? "stop" : "--json"] }, reply => page?.panel.tell(reply.ok ? { ok: true, value: "" } : reply))
        }
    }

    QrCode {
        visible: !!page.served
        rows: page.served?.code ?? []
    }

    Label {
        Layout.fillWidth: true
        visible: !!page.served
        text: page.served?.url ?? ""
        quiet: true
    }

    Heading {
        text: "Conversation"
    }

    Line {
        name: page.call.phase === "off" ? "No call is under way" : "A call is under way"

        Action {
            visible: page.call.phase !== "off"
            label: page.call.muted ? "Unmute" : "Mute"
            onClicked: page.panel.ctl(["talk", label.toLowerCase()], null)
        }

        Action {
            label: page.call.phase === "off" ? "Start" : "Stop"
            onClicked: page.panel.ctl(["talk", label.toLowerCase()], null)
        }
    }

    Setting {
        panel: page.panel
        key: "conversation.engine"
        name: "Engine"
        note: page.hosted ? "A call's sound, and what its tools read, go to this provider." : "Your speech stays on this machine."
        options: [["offline", "Offline"], ["gemini", "Gemini"], ["openai", "OpenAI"]]
    }

    KeyEntry {
        visible: page.hosted
        panel: page.panel
        secret: page.engine
        testArgs: ["talk", "check"]
    }

    Setting {
        visible: page.hosted
        panel: page.panel
        key: `conversation.${page.engine}.model`
        name: "Model"
    }

    Setting {
        panel: page.panel
        key: `conversation.${page.engine}.voice`
        name: "Voice"
        note: page.hosted ? "" : "One of espeak-ng's, or the path of a Piper voice"
    }

    Setting {
        visible: page.hosted
        panel: page.panel
        key: "conversation.thinkingLevel"
        name: "Thinking"
        options: [["", "Default"], "minimal", "low", "medium", "high"]
    }
}
