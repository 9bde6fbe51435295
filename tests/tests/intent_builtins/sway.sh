# shellcheck shell=bash
workspace() { swaymsg -t get_workspaces | jq -r '.[] | select(.focused).name'; }
start() { swaymsg exec -- "$1"; }
add_monitor() { swaymsg create_output; }
windows() {
    swaymsg -t get_tree | jq '[.nodes[] | .name as $monitor | .nodes[] | .name as $workspace | .. | select(.pid?) | {(.name): {
        $workspace, $monitor, focused, floating: (.type == "floating_con"), fullscreen: (.fullscreen_mode > 0),
        pinned: .sticky, x: .rect.x, y: .rect.y, width: .rect.width}}] | add // {}'
}
