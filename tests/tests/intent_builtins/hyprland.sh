# shellcheck shell=bash
workspace() { hyprctl -j activeworkspace | jq -r .name; }
start() { hyprctl eval "hl.exec_cmd('$1')"; }
add_monitor() { hyprctl output create headless; }
windows() {
    hyprctl -j clients | jq 'map({(.title): {
        workspace: .workspace.name, monitor, focused: (.focusHistoryID == 0), floating, fullscreen: (.fullscreen > 0),
        pinned, x: .at[0], y: .at[1], width: .size[0]}}) | add // {}'
}
