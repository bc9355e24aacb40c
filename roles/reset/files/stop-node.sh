#!/bin/sh
# Needs no running containerd: every pod's processes are in one slice.
set -e
for unit in kubelet pod-bridge containerd; do
  [ ! -e "/etc/systemd/system/$unit.service" ] || systemctl disable --quiet --now "$unit"
done

# An API server that is asked to end takes its address out of the `kubernetes` service.
if server=$(pidof kube-apiserver); then
  kill $server || true
  sleep 1
fi
systemctl kill --signal KILL kubepods.slice 2>/dev/null || true
for shim in $(pidof containerd-shim-runc-v2); do
  ! grep -qzx k8s.io "/proc/$shim/cmdline" || kill -KILL "$shim" || true
done
systemctl stop kubepods.slice 2>/dev/null || true

# The data of a volume that is still mounted would be deleted with the kubelet's folder.
ours='^/(var/lib/kubelet/|run/netns/cni-|run/calico/|run/containerd/(io\.containerd\.[^/]*\.cri|[^/]*/k8s\.io)/)'
mounts() { cut -d ' ' -f 2 /proc/mounts | grep -E "$ours" | sort -r; }
mounts | while read -r path; do
  umount --lazy "$(printf %b "$(echo "$path" | sed 's/\\/\\0/g')")" || true
done
if [ -n "$(mounts)" ]; then
  echo "still mounted: $(mounts)" >&2
  exit 1
fi
rm -rf /run/netns/cni-* /run/containerd/io.containerd.*.cri /run/containerd/*/k8s.io /run/flannel /run/calico
