import { sh } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { nonEmptyLines, requireAnswers, tryReading, Unread } from '../../../transport/probe.js';
import { checked, existing, hintFrom, linesMatching, outputOf, searchFor } from '../../../transport/question.js';
import type { Question } from '../../../transport/question.js';
import type { IpVersion } from '../../../values/ip.js';
import { parseIptables } from './iptables.js';
import { parseNftables } from './nftables.js';
import type { Chain, Table } from './rules.js';

/** A host's packet filters as they run, and the files that bring them back at boot. */
export interface Firewall {
  readonly tables: readonly Table[];
  /** The tools that failed to list their rules. */
  readonly unread: readonly Unread[];
  /** Where else a rule may hide, as sentences. */
  readonly blindSpots: readonly string[];
  readonly ufwIsActive: boolean;
  readonly savedIptables: Readonly<Record<IpVersion, string | undefined>>;
  /** The file that nftables.service loads, and its tables, those of included files too. */
  readonly savedNftables: { readonly path: string; readonly text: string } | undefined;
}

/** The tables beside the filters can be huge, so they are read only to explain a connection that has failed. */
export type Scope = 'filters' | 'all';

const SAVED_IPTABLES = {
  4: ['/etc/iptables/rules.v4', '/etc/sysconfig/iptables'],
  6: ['/etc/iptables/rules.v6', '/etc/sysconfig/ip6tables'],
};
const SAVED_NFTABLES = ['/etc/sysconfig/nftables.conf', '/etc/nftables.conf'];
const CLUSTER_TABLES = 'kube-proxy|calico|calico-arp|flannel-ipv[46]|cni_.*';
const CLUSTER_TABLE = new RegExp(` (${CLUSTER_TABLES})$`);
const NO_NFT = 'no-nft';

/** A kernel without nf_tables has no such rules. */
function ifKernelHasNftables(question: Question): Question {
  return { ...question, isAnswered: (said) => question.isAnswered(said) || /Protocol not supported/.test(said.stderr) };
}

function iptablesQuestions(ip: 'ip' | 'ip6', scope: Scope): Record<'legacy' | 'current', Question> {
  const [table, wanted] = scope === 'all' ? [[], '..*'] : [['-t', 'filter'], 'filter'];
  const [legacy, current, plain] = ['-legacy', '-nft', ''].map((kind) => `${ip}tables${kind}-save`) as [
    string,
    string,
    string,
  ];
  const save = sh`if command -v ${legacy} >/dev/null; then ${legacy} ${table}; else ${plain} ${table}; fi`;
  return {
    // Asking the legacy tools for a table that does not exist would create it.
    legacy: searchFor(
      `the legacy rules of ${ip}tables`,
      sh`grep -qx ${wanted} ${`/proc/net/${ip}_tables_names`} && ${checked(save)}`,
    ),
    current: ifKernelHasNftables(
      outputOf(`the rules of ${ip}tables`, sh`! command -v ${current} >/dev/null || ${current} ${table}`),
    ),
  };
}

function nftablesQuestion(scope: Scope): Question {
  const filters = sh`tables=$(nft list tables) && echo "$tables" | grep -vE ${`^$| (nat|mangle|raw|${CLUSTER_TABLES})$`} |
    while read -r _ family name; do nft list table "$family" "$name" || exit; done`;
  const list = scope === 'all' ? sh`nft -a list ruleset` : filters;
  const command = sh`if command -v nft >/dev/null; then ${list}; else echo ${NO_NFT}; fi`;
  return ifKernelHasNftables(outputOf('the rules of nftables', command));
}

export async function readFirewall(remote: HostReader, scope: Scope): Promise<Firewall> {
  const [of4, of6] = [iptablesQuestions('ip', scope), iptablesQuestions('ip6', scope)];
  const { legacy4, legacy6, current4, current6, nft, ...others } = await tryReading(remote, {
    legacy4: of4.legacy,
    legacy6: of6.legacy,
    current4: of4.current,
    current6: of6.current,
    nft: nftablesQuestion(scope),
    version: hintFrom('the version of iptables', sh`iptables --version`),
    ufw: linesMatching('^ENABLED=yes$', '/etc/ufw/ufw.conf'),
    saved: existing([...SAVED_IPTABLES[4], ...SAVED_IPTABLES[6], ...SAVED_NFTABLES], 'the saved firewall'),
    savedNft: searchFor(
      'the saved firewall',
      sh`for file in ${SAVED_NFTABLES}; do [ -f $file ] || continue
      cat $file $(sed -n 's/^include "\\(.*\\)".*/\\1/p' $file); break; done`,
    ),
  });
  const output = requireAnswers(others);
  const textOf = (answer: string | Unread): string => (answer instanceof Unread ? '' : answer);
  const legacyTool = output.version.includes('nf_tables') ? 'iptables-legacy' : 'iptables';
  const current = [
    ...parseIptables(textOf(current4), 'iptables', 4),
    ...parseIptables(textOf(current6), 'iptables', 6),
  ];
  const legacy = [...parseIptables(textOf(legacy4), legacyTool, 4), ...parseIptables(textOf(legacy6), legacyTool, 6)];
  const firstSaved = (paths: readonly string[]): string | undefined =>
    paths.find((path) => nonEmptyLines(output.saved).includes(path));
  const nftPath = firstSaved(SAVED_NFTABLES);
  const lacksNft = textOf(nft).trim() === NO_NFT;
  // iptables gives up on a table that holds what only nft can write, and nft lists that table too.
  const needed = [legacy4, legacy6, nft, ...(lacksNft || nft instanceof Unread ? [current4, current6] : [])];
  const unfollowed = textOf(nft).match(/^table (netdev|bridge) \S+/gm) ?? [];
  return {
    tables: [
      ...current,
      ...legacy,
      ...parseNftables(textOf(nft)).map((table) => withoutShownHooks(withoutClusterFilters(table), current)),
    ],
    unread: needed.filter((answer) => answer instanceof Unread),
    blindSpots: [
      ...(lacksNft ? [`${remote.name} has no nft, so rules that only nft lists were not read`] : []),
      ...unfollowed.map((table) => `${remote.name} has the nftables ${table}, whose rules tsprov does not follow`),
    ],
    ufwIsActive: output.ufw !== '',
    savedIptables: { 4: firstSaved(SAVED_IPTABLES[4]), 6: firstSaved(SAVED_IPTABLES[6]) },
    savedNftables: nftPath === undefined ? undefined : { path: nftPath, text: output.savedNft },
  };
}

/**
 * nft lists iptables' tables too, less exactly. Only the chains that the kernel calls are compared: the others come
 * and go with pods, also between the two reads.
 */
export function withoutShownHooks(table: Table, iptables: readonly Table[]): Table {
  const shown = iptables.find(({ name, families }) => table.name === `${families[0] === 4 ? 'ip' : 'ip6'} ${name}`);
  return withoutHooks(table, (name) => Boolean(shown?.chains.get(name)?.base));
}

/** What Kubernetes and its pod network drop is no firewall's doing, but a hostPort or a Service can divert. */
function withoutClusterFilters(table: Table): Table {
  return CLUSTER_TABLE.test(table.name) ? withoutHooks(table, (_, { base }) => !base?.translates) : table;
}

function withoutHooks(table: Table, isLeftOut: (name: string, chain: Chain) => boolean): Table {
  const chains = Array.from(table.chains, ([name, chain]): [string, Chain] => [
    name,
    isLeftOut(name, chain) ? { rules: chain.rules } : chain,
  ]);
  return { ...table, chains: new Map(chains) };
}
