import QtQuick
import Quickshell
import Quickshell.Io

// The one way to the services: `omatronctl link`, restarted whenever it ends.
Scope {
    id: root

    // Only watches: it answers no approvals.
    property bool observer

    // What the files say, as the link last reported it; null while there is no link.
    property var status: null
    readonly property bool connected: status !== null
    // "idle", "listening" or "working".
    property string activity: "idle"
    property string mode
    property var conversation: ({ phase: "off" })
    property var questions: []
    property int leaseMinutesLeft

    property var replies: ({})
    property int lastId

    signal announced(var event)

    // `done` gets { ok, value } or { ok, error }.
    function call(name: string, request: var, done: var): void {
        if (!connected) {
            done?.({ ok: false, error: "Omatron's services are not running." });
            return;
        }
        replies[++lastId] = done;
        process.write(JSON.stringify(Object.assign({ id: lastId, call: name }, request)) + "\n");
    }

    function setting(key: string): var {
        return key.split(".").reduce((section, part) => section?.[part], status?.settings);
    }

    function forget(id: string): void {
        questions = questions.filter(question => question.id !== id);
    }

    function receive(message: var): void {
        if (message.event === undefined) {
            const done = replies[message.id];
            delete replies[message.id];
            done?.(message);
            return;
        }
        switch (message.event) {
        case "status":
            status = message;
            countLease();
            break;
        case "ask":
            questions = [...questions, message.question];
            break;
        case "withdraw":
            forget(message.id);
            break;
        case "listening":
            mode = message.mode;
            activity = "listening";
            break;
        case "call":
            conversation = message;
            break;
        case "working":
            activity = "working";
            break;
        case "idle":
        case "result":
            activity = "idle";
            break;
        }
        announced(message);
    }

    function countLease(): void {
        leaseMinutesLeft = Math.max(0, Math.ceil(((status?.leaseUntil ?? 0) - Date.now()) / 60000));
    }

    function lose(): void {
        const waiting = Object.values(replies);
        replies = {};
        status = null;
        questions = [];
        receive({ event: "idle" });
        receive({ event: "call", phase: "off" });
        waiting.forEach(done => done?.({ ok: false, error: "The link to Omatron's services ended." }));
        retry.start();
    }

    Process {
        id: process

        // The shell's own PATH may lack the places that a user installs to.
        readonly property var folders: [Quickshell.env("PATH"), Quickshell.env("HOME") + "/.local/bin", Quickshell.env("HOME") + "/.cargo/bin"]

        command: ["env", "PATH=" + folders.join(":"), "omatronctl", "link", ...(root.observer ? ["--observe"] : [])]
        running: true
        stdinEnabled: true
        stdout: SplitParser {
            onRead: line => {
                retry.interval = 200;
                root.receive(JSON.parse(line));
            }
        }
        onRunningChanged: if (!running) root.lose()
    }

    Timer {
        id: retry
        interval: 200
        onTriggered: {
            interval = Math.min(interval * 2, 10000);
            process.running = true;
        }
    }

    Timer {
        running: root.leaseMinutesLeft > 0
        interval: 5000
        repeat: true
        onTriggered: root.countLease()
    }
}
