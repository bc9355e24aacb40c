#!/bin/sh
# Usage: remove-node-files.sh CONTAINERD_STORAGE_DIR BIN_DIR
set -e

# The folder may be a link, or a disk of its own. A volume that is mounted in it holds data that is not ours.
empty() {
  [ -d "$1" ] || return 0
  if findmnt --list --noheadings --output TARGET | grep -F "$(readlink -f "$1")/" >&2; then
    echo "$1 is not deleted while these are mounted in it" >&2
    exit 1
  fi
  find "$1/" -xdev -mindepth 1 ! -name lost+found -delete
  rmdir "$1" 2>/dev/null || true
}

empty /var/lib/kubelet
[ -d /var/lib/tsprov/has/foreign-containers ] || empty "$1"
[ "$(readlink /root/.kube/config)" != /etc/kubernetes/admin.conf ] || rm /root/.kube/config
! grep -qs 'Written by tsprov' /etc/nginx/nginx.conf || rm /etc/nginx/nginx.conf
rm -rf /etc/kubernetes /etc/containerd /var/log/pods /var/lib/calico /var/log/calico /var/lib/cni/flannel
rm -rf /var/lib/cni/networks/cbr0 /var/lib/cni/results/bridge-* /var/lib/cni/results/cni-loopback-* /run/cni-ipam
find /var/log/containers -lname '/var/log/pods/*' -delete 2>/dev/null || true
cd /etc/cni/net.d 2>/dev/null && rm -f 10-bridge.conflist 10-calico.conflist calico-kubeconfig 10-flannel.conflist 05-cilium.conflist
cd /opt/cni/bin 2>/dev/null && rm -f calico calico-ipam flannel cilium-cni
cd /etc/systemd/system
rm -f kubelet.service containerd.service pod-bridge.service k8s-certs-renew.timer k8s-certs-renew.service "$2/k8s-certs-renew.sh"
rm -f approve-kubelets.timer approve-kubelets.service
# The kubelet writes this one, to delay a shutdown.
rm -f /etc/systemd/logind.conf.d/99-kubelet.conf
rmdir /etc/systemd/logind.conf.d 2>/dev/null || true
rm -f /etc/sysctl.d/99-tsprov.conf /etc/modules-load.d/kubernetes.conf /etc/NetworkManager/conf.d/kubernetes.conf

if grep -qs ' # turned off by tsprov$' /etc/fstab; then sed -i 's/^# \(.*\) # turned off by tsprov$/\1/' /etc/fstab; fi
[ "$(readlink swap.target)" != /dev/null ] || [ ! -d /var/lib/tsprov/has/swap-off ] || rm swap.target
rm -f tsprov-swapoff.service kubelet.service.wants/tsprov-swapoff.service
rmdir kubelet.service.wants 2>/dev/null || true

rmdir /root/.kube /etc/nginx /var/log/containers 2>/dev/null || true
rmdir -p --ignore-fail-on-non-empty /etc/cni/net.d /var/lib/cni/networks /var/lib/cni/results 2>/dev/null || true
for path in /etc/kubernetes /etc/containerd /etc/nginx/nginx.conf /etc/systemd/system/containerd.service; do
  [ -e "/var/lib/tsprov/original$path" ] && [ ! -e "$path" ] || continue
  mkdir -p "${path%/*}"
  cp -a "/var/lib/tsprov/original$path" "$path"
done
systemctl daemon-reload
systemctl reset-failed kubelet containerd pod-bridge 2>/dev/null || true
