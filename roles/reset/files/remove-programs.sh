#!/bin/sh
# Usage: remove-programs.sh FOLDER... A program that tsprov sent has a record beside it, and perhaps the one it replaced.
set -e
for folder in "$@"; do
  rm -rf "$folder"/.*.part
  for record in "$folder"/.*.tsprov; do
    [ -f "$record" ] || continue
    name=${record##*/.}
    name=${name%.tsprov}
    rm -f "$folder/$name" "$record"
    if [ -e "$folder/.$name.original" ] || [ -h "$folder/.$name.original" ]; then
      mv "$folder/.$name.original" "$folder/$name"
    fi
  done
done
rmdir /opt/cni/bin /opt/cni /opt/containerd/bin /opt/containerd/lib /opt/containerd 2>/dev/null || true
