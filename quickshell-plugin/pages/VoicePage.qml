pragma ComponentBehavior: Bound
import QtQuick
import "../kit"

Page {
    id: page

    readonly property bool remote: panel.link.setting("voice.sttMode") === "remote"

    Heading {
        text: "Recognition"
    }

    Setting {
        panel: page.panel
        key: "voice.sttMode"
        name: "Engine"
        note: page.remote ? "Your speech is sent to the service below." : "Nothing leaves this machine."
        options: [["local", "Local"], ["remote", "Remote"]]
    }

    Setting {
        panel: page.panel
        key: "voice.language"
        name: "Language"
        note: "A code such as en or de, or auto"
    }

    Setting {
        visible: page.remote
        panel: page.panel
        key: "voice.remoteEndpoint"
        name: "Service"
    }

    Setting {
        visible: page.remote
        panel: page.panel
        key: "voice.remoteModel"
        name: "Model"
    }

    KeyEntry {
        visible: page.remote
        panel: page.panel
        testArgs: ["mictest", "--connection"]
        secret: page.panel.link.setting("voice.remoteKeyName") ?? (/^https:\/\/api\.groq\.com\//.test(page.panel.link.setting("voice.remoteEndpoint")) ? "groq" : "transcription")
        onStored: if (secret === "transcription") page.panel.set("voice.remoteKeyName", secret)
    }

    Heading {
        text: "Microphone"
    }

    Setting {
        panel: page.panel
        key: "voice.microphone"
        name: "Source"
        note: "Part of its name. The test lists them."
        placeholder: "The default one"

        Action {
            label: "Test"
            onClicked: page.panel.ctl(["mictest"], null)
        }
    }

    Setting {
        panel: page.panel
        key: "voice.cues"
        name: "Start and stop tones"
    }

    Setting {
        panel: page.panel
        key: "voice.pauseMedia"
        name: "Pause media while you speak"
    }

    Heading {
        visible: !page.remote
        text: "Model"
    }

    Repeater {
        model: page.remote ? 0 : page.status.models?.length ?? 0

        Line {
            id: row

            required property int index
            readonly property var entry: page.status.models?.[index] ?? ({ name: "" })
            readonly property bool inUse: entry.name === page.panel.link.setting("voice.localModel")

            name: entry.name
            note: entry.installed ? `${entry.megabytes} MB, installed` : `A download of ${entry.megabytes} MB from huggingface.co`

            Action {
                visible: !!row.entry.installed
                label: row.inUse ? "In use" : "Use"
                selected: row.inUse
                onClicked: page.panel.set("voice.localModel", row.entry.name)
            }

            Careful {
                visible: !row.entry.installed
                name: "Install"
                question: `Download ${row.entry.megabytes} MB?`
                onConfirmed: page.panel.ctl(["model", "install", "--yes", row.entry.name], null)
            }
        }
    }
}
