#!/bin/sh
# Usage: remove-etcd-certificates.sh FOLDER. One of the user's choice may hold other files, which stay.
set -e
rm -f "$1"/ca.pem "$1"/ca-key.pem "$1"/member-*.pem "$1"/admin-*.pem "$1"/node-*.pem "$1"/.*.pem.tsprov
rm -rf /etc/ssl/etcd/ssl
rmdir "$1" /etc/ssl/etcd 2>/dev/null || true
