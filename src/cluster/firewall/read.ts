import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { nonEmptyLines, readSections } from '../../transport/probe.js';
import type { IpVersion } from '../../values/ip.js';
import { parseIptables } from './iptables.js';
import { parseNftables } from './nftables.js';
import type { Table } from './rules.js';

/** A host's packet filters as they run, and the files that bring them back at boot. */
export interface Firewall {
  readonly tables: readonly Table[];
  readonly ufwIsActive: boolean;
  readonly savedIptables: Readonly<Record<IpVersion, string | undefined>>;
  /** The file that nftables.service loads, and its tables, those of included files too. */
  readonly savedNftables: { readonly path: string; readonly text: string } | undefined;
}

const SAVED_IPTABLES = {
  4: ['/etc/iptables/rules.v4', '/etc/sysconfig/iptables'],
  6: ['/etc/iptables/rules.v6', '/etc/sysconfig/ip6tables'],
};
const SAVED_NFTABLES = ['/etc/sysconfig/nftables.conf', '/etc/nftables.conf'];

export async function readFirewall(remote: HostReader): Promise<Firewall> {
  const output = await readSections(remote, {
    // Asking the legacy tools for a table that does not exist would create it.
    legacy4: sh`grep -qx filter /proc/net/ip_tables_names && { iptables-legacy-save -t filter || iptables-save -t filter; }`,
    legacy6: sh`grep -qx filter /proc/net/ip6_tables_names && { ip6tables-legacy-save -t filter || ip6tables-save -t filter; }`,
    current4: sh`iptables-nft-save -t filter`,
    current6: sh`ip6tables-nft-save -t filter`,
    version: sh`iptables --version`,
    // The tables that are left out can be huge, and hold no firewall.
    nft: sh`nft list tables | while read -r _ family name; do
      case $name in nat|mangle|raw|kube-proxy|calico) ;; *) nft list table "$family" "$name" ;; esac; done`,
    ufw: sh`grep -x ENABLED=yes /etc/ufw/ufw.conf`,
    saved: sh`ls ${[...SAVED_IPTABLES[4], ...SAVED_IPTABLES[6], ...SAVED_NFTABLES]}`,
    savedNft: sh`for file in ${SAVED_NFTABLES}; do [ -f $file ] || continue
      cat $file $(sed -n 's/^include "\\(.*\\)".*/\\1/p' $file); break; done`,
  });
  const legacyTool = output.version.includes('nf_tables') ? 'iptables-legacy' : 'iptables';
  const current = [parseIptables(output.current4, 'iptables', 4), parseIptables(output.current6, 'iptables', 6)];
  const legacy = [parseIptables(output.legacy4, legacyTool, 4), parseIptables(output.legacy6, legacyTool, 6)];
  const isShownByIptables = ({ name, chains, families }: Table): boolean =>
    /^ip6? filter$/.test(name) &&
    current.some(
      (table) => table?.families[0] === families[0] && [...chains.keys()].every((chain) => table?.chains.has(chain)),
    );
  const existing = (paths: readonly string[]): string | undefined =>
    paths.find((path) => nonEmptyLines(output.saved).includes(path));
  const nftPath = existing(SAVED_NFTABLES);
  return {
    tables: [
      ...[...current, ...legacy].filter((table) => table !== undefined),
      ...parseNftables(output.nft).filter((table) => !isShownByIptables(table)),
    ],
    ufwIsActive: output.ufw !== '',
    savedIptables: { 4: existing(SAVED_IPTABLES[4]), 6: existing(SAVED_IPTABLES[6]) },
    savedNftables: nftPath === undefined ? undefined : { path: nftPath, text: output.savedNft },
  };
}
