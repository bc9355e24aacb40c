#!/bin/sh
# Usage: remove-programs.sh FOLDER... A program that tsprov sent has a record beside it; any other stays.
set -e
for folder in "$@"; do
  for record in "$folder"/.*.tsprov "$folder"/.*.part; do
    [ -f "$record" ] || continue
    name=${record##*/.}
    case $record in *.tsprov) rm -f "$folder/${name%.tsprov}" ;; esac
    rm "$record"
  done
done
rmdir /opt/cni/bin /opt/cni 2>/dev/null || true
