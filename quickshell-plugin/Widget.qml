import QtQuick
import Quickshell
import qs.Ui as Ui
import "kit"

// The bar's icon: click to talk, right-click for the panel.
Item {
    id: root

    property var bar
    property string moduleName
    property var settings

    property var service: null
    readonly property var link: service?.link ?? observer.item
    readonly property string condition: !link?.connected ? "missing" : !link.status.on ? "off" : link.activity
    readonly property int lease: link?.leaseMinutesLeft ?? 0
    // Nerd Font glyphs, which Omarchy's bar font has.
    readonly property var looks: ({
        missing: ["\uf131", "Omatron's services are not running"],
        off: ["\uf131", "Omatron is off"],
        idle: ["\uf130", "Click to talk, right-click for the panel"],
        listening: ["\uf130", "Listening"],
        working: ["\uf110", "Working"]
    })

    implicitWidth: button.implicitWidth
    implicitHeight: button.implicitHeight

    Ui.WidgetButton {
        id: button
        bar: root.bar
        text: root.looks[root.condition][0] + (root.lease > 0 && !root.bar?.vertical ? ` ${root.lease}m` : "")
        tooltipText: root.looks[root.condition][1] + (root.lease > 0 ? `. Lease: ${root.lease} min left` : "")
        active: root.condition === "listening" || root.lease > 0
        dimmed: root.condition === "off" || root.condition === "missing"
        onPressed: mouseButton => {
            const panel = mouseButton === Qt.RightButton || button.dimmed;
            if (root.service)
                panel ? root.service.toggleSurface("panel") : root.service.talk();
            else
                root.link?.call(panel ? "ctl" : "toggle", panel ? { args: ["show", "panel"] } : { mode: "command" }, null);
        }
    }

    // The service is not there at first, and under a replacement bar it never is.
    Timer {
        id: search

        property int tries

        running: !root.service && tries < 20
        interval: 150
        repeat: true
        onTriggered: {
            tries++;
            root.service = root.bar?.shell?.serviceFor("omatron") ?? null;
        }
    }

    LazyLoader {
        id: observer
        active: !root.service && !search.running

        Link {
            observer: true
        }
    }
}
