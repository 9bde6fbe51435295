#!/bin/sh
# Ends every process of the cgroup $1 and removes it, once stdin closes. That happens however its owner ends.
read -r _
echo 1 >"$1/cgroup.kill"
while grep -q 'populated 1' "$1/cgroup.events"; do sleep .02; done
find "$1" -depth -type d -delete
