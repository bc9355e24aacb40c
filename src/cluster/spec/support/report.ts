import { pyRepr } from '../../../values/text.js';
import { isDict, type Value } from '../../../values/value.js';
import { isProvided } from '../defaults.js';
import type { SettingsReader } from '../settings-reader.js';
import type { ClusterSettings } from '../variables.js';
import { AS_BUILT } from './as-built.js';
import { unusedBecause } from './switches.js';
import { isDefault, means, VARIABLE_TABLE } from './table.js';

/** Whether a host's value of a variable asks for something that tsprov does not build. */
export function asksForMore(reader: SettingsReader, name: string, settings: ClusterSettings): boolean {
  const entry = VARIABLE_TABLE.get(name);
  if (entry?.treatment !== 'refused' && entry?.treatment !== 'left-out') return false;
  if (unusedBecause(name, settings)) return false;
  // A template that needs kubespray's own variables cannot be shown to be the default.
  const value = reader.attempt(name);
  if (value === undefined) return true;
  return (
    !isDefault(name, value, entry.section) &&
    !AS_BUILT.get(name)?.(settings, reader.hostName).some((built) => means(value, built))
  );
}

const LONGEST_SHOWN = 80;

/** A mapping, a long text or a key may hold a secret. */
function shownValue(name: string, value: Value | undefined): string {
  const isPlain =
    value !== undefined && ![value].flat().some(isDict) && !/key|pass|secret|token|_args$|_vars$/.test(name);
  const text = isPlain ? pyRepr(value) : undefined;
  return text === undefined || text.length > LONGEST_SHOWN ? 'has a value that' : `is ${text}, which`;
}

export function reportUnsupported(reader: SettingsReader, names: readonly string[], settings: ClusterSettings): void {
  for (const name of names) {
    const entry = VARIABLE_TABLE.get(name);
    if (!entry || entry.treatment === 'honoured' || !asksForMore(reader, name, settings)) continue;
    const isRefused = entry.treatment === 'refused';
    if (!isRefused && isProvided(name) && reader.source(name) === null) continue;
    const isWaived = isRefused && settings.tsprov_waive.includes(name);
    const waiver = isRefused && !isWaived ? ` To build the cluster without it, add ${name} to tsprov_waive.` : '';
    reader.problem(name, {
      code: 'variable-unsupported',
      variable: name,
      severity: isRefused && !isWaived ? 'error' : 'warning',
      hosts: [],
      message: isRefused
        ? `${name} ${shownValue(name, reader.attempt(name))} tsprov does not support${isWaived ? ' (waived)' : ''}`
        : `${name} is not supported, and the cluster is built without it`,
      fix: entry.section.advice + waiver,
    });
  }
}

/** In an inventory these need the prefix `ansible_`; without it they are variables that nothing reads. */
export const KEYWORDS: Readonly<Record<string, string>> = {
  become: 'ansible_become',
  become_user: 'ansible_become_user',
  remote_user: 'ansible_user',
};

export function reportKeywordsAsVariables(reader: SettingsReader): void {
  for (const [name, meant] of Object.entries(KEYWORDS).filter(([keyword]) => reader.source(keyword) !== null)) {
    const fields = { message: `${name} has no effect in an inventory`, fix: `Write ${meant}, or remove the line.` };
    reader.problem(name, { code: 'variable-unsupported', severity: 'warning', hosts: [], ...fields });
  }
}
