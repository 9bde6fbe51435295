# shellcheck shell=bash
# The compositor's own file adds `windows`, `workspace`, `start` and `add_monitor`.

# Tests a jq condition on the windows, which are keyed by title.
are() { windows | jq -e "$1" >/dev/null; }
on() { [ "$(workspace)" = "$1" ]; }
said() { grep -qE -- "$1" <<<"$SAID"; }
called() { grep -qxF -- "$1" ~/calls && : >~/calls; }
jobs_are() { omatronctl jobs --json | jq -e "$1" >/dev/null; }
notified() {
    busctl --user call org.freedesktop.Notifications /fr/emersion/Mako fr.emersion.Mako ListNotifications | grep -qF -- "$1"
}
volume() { wpctl get-volume "@DEFAULT_AUDIO_${2:-SINK}@" | grep -qE "^Volume: $1\$"; }

until_true() {
    for _ in $(seq 150); do
        "$@" && return
        sleep 0.1
    done
    return 1
}

# Opens a terminal with this title and name.
open() {
    start "foot --app-id TUI.$1 --title $1 ${2:-sleep infinity}"
    until_true are ".$1"
}

stand_in() {
    chmod +x ~/bin/stand-in
    for name; do ln -s stand-in ~/bin/"$name"; done
    systemctl --user set-environment "PATH=$HOME/bin:$PATH"
}
