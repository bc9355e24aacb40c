import { InputError } from '../../core/errors.js';
import { asList } from '../../playbook/fields.js';
import type { Play } from '../../playbook/tree.js';
import type { Templar } from '../../template/templar.js';
import { pyRepr, pyStr } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import type { PlaybookOptions } from '../run.js';
import type { RunState } from '../state.js';

function ordered(hosts: readonly string[], order: string): readonly string[] {
  if (order === 'shuffle') {
    const drawn = hosts.map((host) => ({ host, lot: Math.random() }));
    return drawn.sort((left, right) => left.lot - right.lot).map(({ host }) => host);
  }
  const base = order.endsWith('sorted') ? hosts.toSorted() : hosts;
  return order.startsWith('reverse') ? base.toReversed() : base;
}

export function requireHostInLimit({ inventory }: RunState, { limit }: PlaybookOptions): void {
  if (limit === undefined || inventory.hostCount === 0) return;
  const allowed = inventory.matchLimit(limit);
  if ([...allowed].some((host) => inventory.hasHost(host))) return;
  throw new InputError('Specified inventory, host pattern and/or --limit leaves us with no hosts to target.', {
    code: 'limit-empty',
    fix: 'Correct --limit.',
  });
}

/** A keyword of a play, resolved; null where it is unset or `omit`. */
export function playSetting({ omit }: RunState, templar: Templar, written: Value | undefined): Value {
  const value = templar.resolve(written ?? null);
  return value === omit ? null : value;
}

export function playHosts(run: RunState, play: Play, templar: Templar, limit: string | undefined): readonly string[] {
  const { inventory } = run;
  const matched = inventory.match(asList(templar.resolve(play.hosts)).flat().map(pyStr));
  const allowed = limit === undefined ? undefined : inventory.matchLimit(limit);
  const hosts = allowed ? matched.filter((host) => allowed.has(host)) : matched;
  return ordered(hosts, pyStr(playSetting(run, templar, play.order) ?? 'inventory'));
}

/** The `serial` batches. The last size repeats, and a size of zero or less takes all the rest. */
export function serialBatches(play: Play, serial: Value, hosts: readonly string[]): (readonly string[])[] {
  const sizes = asList(serial).map((entry) => {
    const [, digits, percent] = /^\s*(-?\d+(?:\.\d+)?)\s*(%?)\s*$/.exec(pyStr(entry)) ?? [];
    if (digits === undefined) {
      throw new InputError(`'serial' cannot be ${pyRepr(entry)}`, {
        position: play.position,
        fix: 'Give a number, or one like "30%".',
      });
    }
    return percent ? Math.trunc((Number(digits) / 100) * hosts.length) || 1 : Math.trunc(Number(digits));
  });
  const batches: (readonly string[])[] = [];
  for (let start = 0; start < hosts.length; start += batches.at(-1)!.length) {
    const size = sizes[batches.length] ?? sizes.at(-1) ?? 0;
    batches.push(hosts.slice(start, size > 0 ? start + size : undefined));
  }
  return batches;
}
