import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { nonEmptyLines, readSections } from '../../transport/probe.js';
import { existing, hintFrom, linesMatching, searchFor } from '../../transport/question.js';
import type { IpVersion } from '../../values/ip.js';
import { parseIptables } from './iptables.js';
import { parseNftables } from './nftables.js';
import type { Chain, Table } from './rules.js';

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
    legacy4: hintFrom(
      'the rules of iptables',
      sh`grep -qx filter /proc/net/ip_tables_names && { iptables-legacy-save -t filter || iptables-save -t filter; }`,
    ),
    legacy6: hintFrom(
      'the rules of iptables',
      sh`grep -qx filter /proc/net/ip6_tables_names && { ip6tables-legacy-save -t filter || ip6tables-save -t filter; }`,
    ),
    current4: hintFrom('the rules of iptables', sh`iptables-nft-save -t filter`),
    current6: hintFrom('the rules of iptables', sh`ip6tables-nft-save -t filter`),
    version: hintFrom('the rules of iptables', sh`iptables --version`),
    // The tables that are left out can be huge, and hold no firewall.
    nft: hintFrom(
      'the rules of nftables',
      sh`nft list tables | while read -r _ family name; do
      case $name in nat|mangle|raw|kube-proxy|calico|calico-arp|flannel-ipv[46]|cni_*) ;;
        *) nft list table "$family" "$name" ;; esac; done`,
    ),
    ufw: linesMatching('^ENABLED=yes$', '/etc/ufw/ufw.conf'),
    saved: existing([...SAVED_IPTABLES[4], ...SAVED_IPTABLES[6], ...SAVED_NFTABLES], 'the saved firewall'),
    savedNft: searchFor(
      'the saved firewall',
      sh`for file in ${SAVED_NFTABLES}; do [ -f $file ] || continue
      cat $file $(sed -n 's/^include "\\(.*\\)".*/\\1/p' $file); break; done`,
    ),
  });
  const legacyTool = output.version.includes('nf_tables') ? 'iptables-legacy' : 'iptables';
  const current = [parseIptables(output.current4, 'iptables', 4), parseIptables(output.current6, 'iptables', 6)];
  const legacy = [parseIptables(output.legacy4, legacyTool, 4), parseIptables(output.legacy6, legacyTool, 6)];
  const firstSaved = (paths: readonly string[]): string | undefined =>
    paths.find((path) => nonEmptyLines(output.saved).includes(path));
  const nftPath = firstSaved(SAVED_NFTABLES);
  return {
    tables: [
      ...[...current, ...legacy].filter((table) => table !== undefined),
      ...parseNftables(output.nft).map((table) => withoutShownHooks(table, current)),
    ],
    ufwIsActive: output.ufw !== '',
    savedIptables: { 4: firstSaved(SAVED_IPTABLES[4]), 6: firstSaved(SAVED_IPTABLES[6]) },
    savedNftables: nftPath === undefined ? undefined : { path: nftPath, text: output.savedNft },
  };
}

/**
 * nft lists iptables' filter table too, less exactly. Only the chains that the kernel calls are compared: the others
 * come and go with pods, also between the two reads.
 */
export function withoutShownHooks(table: Table, iptables: readonly (Table | undefined)[]): Table {
  const shown = /^ip6? filter$/.test(table.name) && iptables.find((other) => other?.families[0] === table.families[0]);
  if (!shown) return table;
  const chains = Array.from(table.chains, ([name, chain]): [string, Chain] => [
    name,
    shown.chains.get(name)?.base ? { rules: chain.rules } : chain,
  ]);
  return { ...table, chains: new Map(chains) };
}
