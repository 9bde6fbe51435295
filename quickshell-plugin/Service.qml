pragma ComponentBehavior: Bound
import QtQuick
import Quickshell
import Quickshell.Io
import "kit"

// Owns the link and every surface.
Item {
    id: root

    readonly property Link link: Link {}
    // "prompt", "panel" or empty.
    property string surface

    // Models are shut out before the surface appears, not after.
    function show(name: string): void {
        link.call("guard", { on: true }, () => surface = name);
    }

    function hide(): void {
        surface = "";
        link.call("guard", { on: false }, null);
    }

    function toggleSurface(name: string): void {
        surface === name ? hide() : show(name);
    }

    function talk(): void {
        link.connected ? link.call("toggle", { mode: "command" }, null) : show("panel");
    }

    Connections {
        target: root.link

        function onAnnounced(event: var): void {
            if (event.event === "show")
                root.toggleSurface(event.surface);
        }

        function onConnectedChanged(): void {
            if (root.link.connected && root.surface !== "")
                root.show(root.surface);
        }
    }

    // Any process of the user can call these, so none approves, grants or changes anything.
    IpcHandler {
        target: "omatron"

        function begin(): void {
            root.link.call("start", { mode: "command" }, null);
        }

        function end(): void {
            root.link.call("stop", {}, null);
        }

        function toggle(): void {
            root.talk();
        }

        function prompt(): void {
            root.toggleSurface("prompt");
        }

        function state(): string {
            const link = root.link;
            return JSON.stringify({
                state: !link.connected ? "missing" : link.status.on ? link.activity : "off",
                leaseMinutes: link.leaseMinutesLeft,
                surface: root.surface,
                approvals: link.questions.length,
                armed: approval.armed,
                hasKeyboard: approval.hasKeyboard
            });
        }
    }

    Hud {
        id: hud
        link: root.link
    }

    CallHud {
        link: root.link
    }

    Glow {
        link: root.link
    }

    // An approval has the keyboard to itself, so these step aside while one waits.
    LazyLoader {
        active: root.surface === "prompt"

        Prompt {
            link: root.link
            visible: root.link.questions.length === 0
            onDismissed: root.hide()
            onSent: text => {
                sender.text = text;
                sender.start();
                root.hide();
            }
        }
    }

    LazyLoader {
        active: root.surface === "panel"

        ControlPanel {
            link: root.link
            visible: root.link.questions.length === 0
            onDismissed: root.hide()
        }
    }

    // Sends once the prompt has gone and the window has its focus back.
    Timer {
        id: sender

        property string text

        interval: 50
        onTriggered: {
            hud.begin(text);
            root.link.call("say", { text: text }, reply => hud.finish(reply.value ?? reply.error, !reply.ok));
        }
    }

    Approval {
        id: approval
        link: root.link
    }
}
