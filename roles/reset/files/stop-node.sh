# Needs no running containerd: every pod's processes are in one slice. The task defines pids_of.
set -e
for unit in k8s-certs-renew.timer approve-kubelets.timer kubelet.service pod-bridge.service containerd.service; do
  [ ! -e "/etc/systemd/system/$unit" ] || systemctl disable --quiet --now "$unit"
done

# When asked to end, an API server takes its address out of the `kubernetes` service, and kube-vip gives up its own.
if holders=$(pids_of kube-apiserver kube-vip); then
  kill $holders || true
  sleep 2
fi
systemctl kill --signal KILL kubepods.slice 2>/dev/null || true
for shim in $(pids_of containerd-shim-runc-v2); do
  ! grep -qzx k8s.io "/proc/$shim/cmdline" || kill -KILL "$shim" || true
done
systemctl stop kubepods.slice 2>/dev/null || true

kubelet=$(readlink -m /var/lib/kubelet)
cut -d ' ' -f 2 /proc/mounts | sort -r | while read -r escaped; do
  path=$(printf %b "$(printf %s "$escaped" | sed 's/\\/\\0/g')")
  case $path in
    "$kubelet"/* | /run/netns/cni-* | /run/calico/* | /run/cilium/* | /run/containerd/*.cri/* | /run/containerd/*/k8s.io/*)
      umount --lazy "$path" || true
      ;;
  esac
done
if cut -d ' ' -f 2 /proc/mounts | grep -E '^/run/(calico|cilium|containerd/[^/]*\.cri|containerd/[^/]*/k8s\.io)/' >&2; then
  echo 'these are still mounted' >&2
  exit 1
fi
rm -rf /run/cilium /sys/fs/bpf/cilium /sys/fs/bpf/tc/globals/cilium_*
rm -rf /run/netns/cni-* /run/containerd/io.containerd.*.cri /run/containerd/*/k8s.io /run/flannel /run/calico
