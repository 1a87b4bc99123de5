#!/bin/sh
# Takes the place of Kettle's kitchen.sh.
script=$0
[ -L "$script" ] && script=$(readlink -f "$script")
case $script in */*) folder=${script%/*} ;; *) folder=. ;; esac
exec node "$folder/../dist/kitchen.js" "$@"
