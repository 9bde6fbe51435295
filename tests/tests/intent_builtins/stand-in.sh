#!/bin/sh
# Stands in for Omarchy's commands and for absent hardware: notes the call, and answers as they do.
call="${0##*/}${*:+ $*}"
case "$call" in
"systemctl suspend") ;;
systemctl*) exec /usr/bin/systemctl "$@" ;;
esac
echo "$call" >>"$HOME/calls"
case "$call" in
omarchy-theme-list) printf 'Nord\nTokyo Night\n' ;;
omarchy-theme-current) echo Nord ;;
omarchy-brightness-display) echo 50 ;;
omarchy-system-lock) exec swaylock -f ;;
"nmcli radio wifi") echo enabled ;;
*status | *dndState | *entityState*) echo off ;;
omarchy-shell*) echo ok ;;
esac
