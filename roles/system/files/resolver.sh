#!/bin/sh
# Usage: resolver.sh compare|write DOMAINS SERVERS
# Adds to the host's own search domains and servers. With neither, it takes the additions away.
# `compare` prints what differs.
set -ef
umask 022
action=$1 domains=$2 servers=$3
mark=/var/lib/tsprov/has/resolver
# Written last, so that a run which is killed before the reloads is finished by the next.
settled=$mark/settled
note='# The next line is from tsprov.'

# Gives the file $1 the text $2. An empty one removes it.
put() {
  [ "$(cat "$1" 2>/dev/null)" != "$2" ] || return 0
  if [ "$action" = compare ]; then echo "$1"
  elif [ -z "$2" ]; then rm "$1"
  else
    target=$(mkdir -p "${1%/*}" && readlink -f "$1")
    printf '%s\n' "$2" >"$target.tsprov" && mv "$target.tsprov" "$target"
  fi
}

# The first servers are asked first, and the last `search` or `domain` line counts.
resolv_conf() {
  own=$(sed "/^$note\$/,+1d" /etc/resolv.conf)
  for server in $servers; do printf '%s\nnameserver %s\n' "$note" "$server"; done
  printf '%s\n' "$own"
  [ -n "$domains" ] || return 0
  own_domains=$(printf '%s\n' "$own" | sed -En 's/^(search|domain)[[:space:]]+//p' | tail -n 1)
  printf '%s\nsearch %s\n' "$note" "$(printf '%s\n' $domains $own_domains | awk '$0 != "." && !seen[$0]++' | xargs)"
}

if [ "$action" = write ]; then mkdir -p "$mark" && rm -f "$settled"; fi
wanted=$domains$servers

case $(readlink -f /etc/resolv.conf) in
/run/systemd/resolve/* | /usr/lib/systemd/resolv.conf)
  put /etc/systemd/resolved.conf.d/tsprov.conf "${wanted:+[Resolve]${domains:+
Domains=$domains}${servers:+
DNS=$servers}}"
  [ "$action" = compare ] || systemctl try-restart systemd-resolved
  ;;
*)
  # Either would write the file anew with its next lease.
  [ ! -d /etc/NetworkManager ] || put /etc/NetworkManager/conf.d/tsprov-resolver.conf "${wanted:+[main]
rc-manager=unmanaged}"
  [ ! -d /etc/dhcp/dhclient-enter-hooks.d ] ||
    put /etc/dhcp/dhclient-enter-hooks.d/tsprov "$([ -z "$wanted" ] || echo 'make_resolv_conf() { :; }')"
  if [ "$action" = write ] && systemctl is-active --quiet NetworkManager; then systemctl reload NetworkManager; fi
  text=$(resolv_conf)
  put /etc/resolv.conf "$text"
  ;;
esac

if [ "$action" = compare ]; then [ -n "$wanted" ] && [ -e "$settled" ] || echo "$settled"
elif [ -n "$wanted" ]; then touch "$settled"
else rmdir "$mark"
fi
