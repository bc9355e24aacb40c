#!/bin/sh
# Usage: remove-etcd.sh DATA_DIR BIN_DIR. Snapshots stay.
set -e
cd /etc/systemd/system
for unit in etcd-snapshot.timer etcd.service; do
  [ ! -e "$unit" ] || systemctl disable --quiet --now "$unit"
done
rm -rf "$1/member" "$1"/member.before-* "$1/restoring" "$1/salvaging"
rmdir "$1" 2>/dev/null || true
rm -f etcd.service etcd-snapshot.timer etcd-snapshot.service /etc/etcd.env "$2/etcdctl.sh" "$2/etcd-snapshot.sh"
systemctl daemon-reload
systemctl reset-failed etcd 2>/dev/null || true
