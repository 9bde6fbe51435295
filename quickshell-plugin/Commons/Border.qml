pragma Singleton
import QtQuick

// Stands in for Omarchy's borders, without gradients.
QtObject {
    function surfaceSpec(section: string, token: string, color: color, width: real, alphaKey: string): var {
        return { color: color, width: width };
    }
}
