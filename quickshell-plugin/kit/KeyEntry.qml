import QtQuick

// Stores an API key, which is never shown again, and tests the connection.
Line {
    id: root

    required property var panel
    required property string secret
    required property var testArgs

    signal stored

    name: "API key"
    note: (panel.link.status?.secrets ?? []).includes(secret) ? `Stored as “${secret}”` : "None stored"

    Field {
        password: true
        placeholderText: "Paste it, then Enter"
        onAccepted: {
            root.panel.ctl(["secret", "add", "--", root.secret], text);
            clear();
            root.stored();
        }
    }

    Action {
        label: "Test"
        onClicked: root.panel.ctl(root.testArgs, null)
    }
}
