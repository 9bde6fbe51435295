pragma Singleton
import QtQuick

// Stands in for Omarchy's size tokens.
QtObject {
    readonly property int cornerRadius: 6
    readonly property int gapsOut: 5
    readonly property Fonts font: Fonts {}
    readonly property Spacing spacing: Spacing {}
    readonly property Bar bar: Bar {}

    function space(pixels: real): int {
        return Math.round(pixels);
    }

    component Fonts: QtObject {
        readonly property string family: "monospace"
        readonly property string menuFamily: family
        readonly property int bodySmall: 11
        readonly property int body: 12
        readonly property int title: 14
        readonly property int heading: 16
    }

    component Spacing: QtObject {
        readonly property int hairline: 1
        readonly property int xxs: 2
        readonly property int sm: 4
        readonly property int md: 6
        readonly property int lg: 8
        readonly property int xl: 10
        readonly property int controlHeight: 28
        readonly property int controlGap: 8
        readonly property int dropdownWidth: 240
        readonly property int panelGap: 14
        readonly property int panelPadding: 18
        readonly property int popupPadding: 14
    }

    component Bar: QtObject {
        readonly property int sizeHorizontal: 26
    }
}
