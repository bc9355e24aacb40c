#!/bin/sh
# No table is flushed: every other rule stays.
PATH=$PATH:/usr/sbin:/sbin

if [ -f /etc/kubernetes/pod-bridge.sh ]; then
  sed -n 's/^rule //p' /etc/kubernetes/pod-bridge.sh | while read -r tool table rule; do
    "$tool" -w -t "$table" -D $rule 2>/dev/null
  done
fi

chains='KUBE-|FLANNEL-|CILIUM_|cali-'
# Podman's networks have chains of this name too.
command -v podman >/dev/null || chains="$chains|CNI-"
# A pod network brings its own iptables, and may have chosen the other of the kernel's two kinds.
for tool in iptables ip6tables iptables-legacy ip6tables-legacy; do
  saved=$("$tool-save" 2>/dev/null) || continue
  for table in $(printf '%s\n' "$saved" | sed -n 's/^\*//p'); do
    rules=$(printf '%s\n' "$saved" | sed -n "/^\*$table\$/,/^COMMIT/p")
    {
      echo "*$table"
      printf '%s\n' "$rules" | grep -vE "^-A ($chains)" | grep -E " -[jg] ($chains)|--comment \"(cali:|NodeLocal DNS)" | sed 's/^-A/-D/'
      for action in F X; do printf '%s\n' "$rules" | sed -nE "s/^:(($chains)[^ ]*) .*/-$action \1/p"; done
      echo COMMIT
    } | "$tool-restore" --wait --noflush || exit
  done
done

nft list tables 2>/dev/null | grep -E ' (kube-proxy|calico|calico-arp|flannel-ipv[46])$' | while read -r table; do
  nft delete $table
done
for name in $(ipset list -name 2>/dev/null | grep -E '^(KUBE-|cali)'); do ipset destroy "$name"; done
for link in cni0 flannel.1 flannel-v6.1 flannel-wg flannel-wg-v6 vxlan.calico vxlan-v6.calico cilium_host cilium_vxlan \
  cilium_geneve cilium_wg0 kube-ipvs0 nodelocaldns; do
  ip link delete $link 2>/dev/null
done
# The bridge network marks its routes with 112, and Calico with 80.
for family in -4 -6; do
  for protocol in 112 80; do ip $family route flush proto $protocol 2>/dev/null; done
done
exit 0
