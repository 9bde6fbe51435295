import QtQuick

// What an `omatronctl` command prints as JSON, loaded again after each change.
QtObject {
    id: root

    required property var panel
    required property var args
    // One value a line, not one in all.
    property bool lines
    property var value: null
    readonly property var rows: value ?? []
    readonly property bool empty: value !== null && rows.length === 0
    readonly property var cause: [panel.revision, args]

    function load(): void {
        panel.link.call("ctl", { args: args }, reply => {
            if (!root)
                return;
            if (!reply.ok) {
                panel.failed = true;
                panel.notice = reply.error;
                return;
            }
            const loaded = lines ? reply.value.split("\n").filter(line => line).map(line => JSON.parse(line)) : JSON.parse(reply.value);
            // Rebuilding unchanged rows would take the focus from them.
            if (JSON.stringify(loaded) !== JSON.stringify(value))
                value = loaded;
        });
    }

    onCauseChanged: Qt.callLater(load)
    Component.onCompleted: Qt.callLater(load)
}
