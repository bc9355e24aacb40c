import type { CodeTable } from './table.js';

export const hostCodes = {
  'duplicate-machine-id': {
    meaning: 'A warning: hosts have the same `/etc/machine-id`, usually because they were cloned from one disk.',
    fix: 'On all but one, remove the file, run `systemd-machine-id-setup` and reboot.',
  },
  'unit-drop-in': {
    meaning:
      'A warning: etcd, containerd or the kubelet has a systemd drop-in that tsprov did not write. tsprov never changes it, and restarts nothing for it. Those for all services, and those that a host had when it was taken over, are not reported.',
    fix: 'Remove it, run `systemctl daemon-reload` and restart the unit. To keep it without the warning, add this code to `tsprov_waive`.',
  },
  'program-replaced': {
    meaning: 'A warning: the kubelet or containerd on disk is another program than the one that runs.',
    fix: 'State the version that you want, and run `apply`.',
  },
  'arch-mismatch': {
    meaning: 'A download, or a program on the host, is built for another processor.',
    fix: 'Put `{{ image_arch }}` in the download URL, so that each host gets its own build, and run `apply`.',
  },
  'artifact-unavailable': {
    meaning: 'A file cannot be downloaded, or does not match its checksum. All are fetched before the first change.',
    fix: "Check the version, the mirror and this machine's proxy, or set `tsprov_artifacts_dir` to a local copy.",
  },
  'bundle-incomplete': {
    meaning: 'The bundle lacks a file or an image that the inventory needs, or has it for another processor.',
    fix: 'Make it again from this inventory, with `--arch` for each processor among the hosts.',
  },
  'bundle-unusable': {
    meaning: 'The file is not a bundle, is damaged or cut short, or was made by a newer tsprov.',
    fix: 'Copy it again and compare its SHA-256 with the one that `tsprov bundle` printed.',
  },
  'cgroup-controllers-missing': {
    meaning: 'The kernel does not offer a cgroup controller that the kubelet needs. Raspberry Pi OS lacks `memory`.',
    fix: "Add `cgroup_enable=NAME` to the kernel's command line, and reboot.",
  },
  'cgroup-v1-refused': {
    meaning: 'A node has cgroup v1, and from Kubernetes 1.35 on its kubelet would exit at its start.',
    fix: 'Boot the host with cgroup v2, or set `kubelet_fail_cgroup_v1: false`.',
  },
  'cgroup-driver-mismatch': {
    meaning:
      'The kubelet and containerd use different cgroup drivers, so pods keep being stopped. With containerd 2 it is a warning.',
    fix: "Take the driver out of the kubelet's variables, and run `apply`, which sets both to systemd.",
  },
  'clock-skew': {
    meaning:
      "A host's clock differs from most others: a warning above 1 s, an error above 15 s. It is also an error when this machine is so far ahead that its certificates would not be valid yet.",
    fix: 'Run `timedatectl set-ntp true`, or install chrony.',
  },
  'cluster-not-ours': {
    meaning:
      "Another tool set up the etcd or the kubelet on a host. `doctor` and `status` work there. Only `apply` takes a cluster over, and only kubespray's.",
    fix: 'Run `apply` first. For a host that it refuses, use a fresh one, or reset it with the tool that built it.',
  },
  'cores-too-few': {
    meaning: 'A new control-plane host has one core, which kubeadm refuses.',
    fix: 'Give it two, or add `NumCPU` to `kubeadm_ignore_preflight_errors`.',
  },
  'disk-full': {
    meaning: 'A file system lacks the space or the inodes for what the cluster puts there.',
    fix: 'Make room, or move `etcd_data_dir`, `containerd_storage_dir` or `bin_dir`.',
  },
  'disk-nearly-full': {
    meaning: "A warning: less than a tenth of the kubelet's disk is free, so it evicts pods.",
    fix: 'Make room.',
  },
  'disk-slow': {
    meaning:
      "A warning: a synced write on etcd's disk takes over 10 ms on average. `apply` tries a new member's disk, and `doctor` every member's.",
    fix: 'Put `etcd_data_dir` on an SSD that nothing else keeps busy.',
  },
  'duplicate-hostname': {
    meaning: 'Two hosts have the same Node name or etcd member name, or two inventory names lead to one machine.',
    fix: 'List each machine once, and give each its own `kube_override_hostname` and `etcd_member_name`.',
  },
  'filesystem-noexec': {
    meaning: 'The folder of the programs or of the CNI plugins is mounted `noexec`.',
    fix: 'Mount it without that option, or choose another `bin_dir`.',
  },
  'filesystem-read-only': {
    meaning: 'Root cannot write to a folder that the cluster needs.',
    fix: 'Mount it read-write, or choose another folder. A disk error also makes a file system read-only: see `dmesg`.',
  },
  'host-unsupported': {
    meaning:
      "A host is not Linux, lacks systemd or an amd64 or arm64 processor, lacks a basic tool or has only BusyBox's, or has no way to install a package that it needs.",
    fix: 'Install what is missing, or use another host.',
  },
  'ip-not-on-host': {
    meaning: '`ip` or `ip6` is on no interface of the host. The finding lists the addresses that are.',
    fix: 'Use one of those. A public address that is forwarded to the host belongs in `access_ip`.',
  },
  'kernel-module-missing': {
    meaning: 'A kernel module that the node needs is not installed, or is switched off in `/etc/modprobe.d`.',
    fix: "Install the running kernel's modules, or reboot after a kernel update. Only `kube_proxy_mode: ipvs` needs `ip_vs`.",
  },
  'memory-low': {
    meaning: 'A new control-plane host has less than 1700 MiB of memory, which kubeadm refuses.',
    fix: 'Give it more, or add `Mem` to `kubeadm_ignore_preflight_errors`.',
  },
  'network-plugin-outdated': {
    meaning: 'A warning: the Calico that kubespray installed is not tested with the Kubernetes of this upgrade.',
    fix: 'Upgrade Calico first.',
  },
  'package-unavailable': {
    meaning: "A node lacks a package or a kernel's modules, and its repositories do not answer or do not have them.",
    fix: 'Mend the repositories, or install the package by hand. For an old kernel, install a current one and reboot.',
  },
  'packages-not-bundled': {
    meaning: 'A node lacks a system package in a run with a bundle, which holds none.',
    fix: 'Install it. If the node reaches a package mirror, waive this and `apply` installs it.',
  },
  'port-in-use': {
    meaning: 'Another program, which the finding names, listens on a port of etcd, the control plane or the kubelet.',
    fix: 'Stop and disable it, or move it to another port.',
  },
  'resolver-unusable': {
    meaning:
      "A node's `/etc/resolv.conf` names no resolver, or one on loopback, which inside its pod is CoreDNS itself.",
    fix: 'Set `upstream_dns_servers` or `kube_resolv_conf`.',
  },
  'swap-enabled': {
    meaning: 'Swap is on, or comes on at the next boot, and the kubelet refuses to start with it.',
    fix: 'Run `apply`, which turns it off for good. To keep it, set `kubelet_fail_swap_on: false`.',
  },
  'role-dropped': {
    meaning: 'A host is still in the inventory, but no longer in a group whose services it runs.',
    fix: 'List it again. Or run `remove-node` on it and then `apply`, which adds it in its other roles.',
  },
  'version-change-unsafe': {
    meaning:
      "The change of version breaks its publisher's rules: it skips a minor release, goes back one, or leaves a kubelet ahead of an API server or too far behind. Or the new Calico would ignore policies that the cluster has.",
    fix: 'Do what the finding says.',
  },
} satisfies CodeTable;
