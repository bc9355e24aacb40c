#!/bin/sh
# Usage: claim-node.sh CONTAINERD_STORAGE_DIR
set -e
umask 022
mkdir -p /var/lib/tsprov/has /var/lib/tsprov/original
cd /var/lib/tsprov
if [ ! -e started/containerd.service ]; then
  for path in /etc/kubernetes /etc/containerd /etc/systemd/system/containerd.service; do
    [ ! -e "$path" ] || { mkdir -p "original${path%/*}" && cp -a "$path" "original${path%/*}"; }
  done
  [ -z "$(ls "$1" 2>/dev/null | grep -vx lost+found)" ] || mkdir -p has/foreign-containers
fi
mkdir has/node
