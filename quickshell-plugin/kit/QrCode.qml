import QtQuick
import qs.Commons as Commons

// Black on white whatever the theme, since cameras expect that.
Canvas {
    id: root

    // Lines of text, in which "#" is a dark module.
    property var rows: []
    readonly property int unit: Commons.Style.space(4)

    implicitWidth: rows.length * unit
    implicitHeight: implicitWidth
    onRowsChanged: requestPaint()
    onPaint: {
        const pen = getContext("2d");
        rows.forEach((row, y) => Array.from(row).forEach((module, x) => {
            pen.fillStyle = module === "#" ? "black" : "white";
            pen.fillRect(x * unit, y * unit, unit, unit);
        }));
    }
}
