import type { Finding } from '../../../core/findings.js';
import { nearestName } from '../../../core/nearest.js';
import type { SettingsReader } from '../settings-reader.js';
import type { ClusterSpec } from '../spec.js';
import type { Definition } from './definitions.js';
import { remarkOn } from './remarks.js';
import { asksForMore, KEYWORDS } from './report.js';
import { unusedBecause } from './switches.js';
import { entryFor, VARIABLE_TABLE } from './table.js';

const STATUSES = ['honoured', 'default', 'no-effect', 'unsupported', 'unknown'] as const;
export type Status = (typeof STATUSES)[number];

/** What becomes of one line of the inventory. This is also its JSON form. It never holds the value. */
export interface SortedVariable {
  readonly name: string;
  readonly source: string | null;
  readonly status: Status;
  /** Why, or what to do. */
  readonly note: string | null;
  /** For an unknown variable, the known name that is nearest. */
  readonly nearest: string | null;
}

export interface SortSubject {
  readonly spec: ClusterSpec;
  /** Those of validation, which tell the wrong values of honoured variables. */
  readonly findings: readonly Finding[];
  readerOf(hostName: string): SettingsReader;
}

type Verdict = Pick<SortedVariable, 'status'> & Partial<SortedVariable>;

const noEffect = (note: string): Verdict => ({ status: 'no-effect', note });

function judgeHonoured({ name, source, hosts }: Definition, isClusterWide: boolean, subject: SortSubject): Verdict {
  if (isClusterWide && !subject.spec.controlPlanes.some((host) => hosts.includes(host.name)))
    return noEffect('It holds for the whole cluster, and is read on the control-plane hosts.');
  const refusal = subject.findings.find(
    (found) =>
      (found.severity === 'error' || found.code === 'variable-unsupported') &&
      found.source === source &&
      found.variable === name,
  );
  return refusal
    ? { status: 'unsupported', note: refusal.fix }
    : { status: 'honoured', note: remarkOn(name, subject.spec) };
}

function unusedOnEach({ name, hosts }: Definition, spec: ClusterSpec): string | undefined {
  const having = new Set(hosts);
  const reasons = spec.hosts.filter((host) => having.has(host.name)).map((host) => unusedBecause(name, host.settings));
  return reasons.every(Boolean) ? reasons[0] : undefined;
}

function judge(definition: Definition, subject: SortSubject): Verdict {
  const { name, hosts, overriddenBy } = definition;
  const { settings } = subject.spec;
  const entry = entryFor(name);
  if (!entry) {
    const nearest = Object.hasOwn(KEYWORDS, name) ? KEYWORDS[name] : nearestName(name, VARIABLE_TABLE.keys());
    return { status: 'unknown', nearest: nearest ?? null };
  }
  if (hosts.length === 0)
    return noEffect(overriddenBy ? `${overriddenBy.source ?? '-e'} overrides it.` : 'No host of the cluster has it.');
  const unused = unusedBecause(name, settings) ?? unusedOnEach(definition, subject.spec);
  if (unused) return noEffect(unused);
  if (entry.treatment === 'honoured') return judgeHonoured(definition, entry.isClusterWide, subject);
  if (entry.treatment === 'no-effect') return noEffect(entry.section.advice);
  const isAsked = hosts.some((host) => asksForMore(subject.readerOf(host), name, settings));
  return isAsked ? { status: 'unsupported', note: entry.section.advice } : { status: 'default' };
}

/** A variable that honoured ones refer to, however indirectly, is honoured through them. */
function followReferences(verdicts: Map<Definition, Verdict>): void {
  const definitions = [...verdicts.keys()];
  const isUnread = (definition: Definition): boolean =>
    ['unknown', 'no-effect'].includes(verdicts.get(definition)!.status) &&
    entryFor(definition.name)?.treatment !== 'honoured';
  const referredToBy = ({ name, mentions }: Definition): Definition[] =>
    mentions.size === 0 ? [] : definitions.filter((other) => other.name !== name && mentions.has(other.name));

  const readers = definitions.filter((definition) => verdicts.get(definition)!.status === 'honoured');
  for (const reader of readers) {
    for (const used of referredToBy(reader).filter(isUnread)) {
      if (used.hosts.length === 0 && used.overriddenBy) continue;
      verdicts.set(used, { status: 'honoured', note: `${reader.name} refers to it.` });
      readers.push(used);
    }
  }
  for (const reader of definitions) {
    for (const used of referredToBy(reader).filter((other) => verdicts.get(other)!.status === 'unknown'))
      verdicts.set(used, noEffect(`It serves ${reader.name}.`));
  }
}

export function sortVariables(definitions: readonly Definition[], subject: SortSubject): SortedVariable[] {
  const verdicts = new Map(definitions.map((definition) => [definition, judge(definition, subject)]));
  followReferences(verdicts);
  return Array.from(verdicts, ([{ name, source }, { status, note = null, nearest = null }]) => {
    return { name, source, status, note, nearest };
  });
}
