// Takes the figures in turns, takes the doubtful ones again, and prints them.
import { printRow, ratio } from '../measure.js';

export const TOOLS = ['command line', 'API', 'peer'] as const;
export type Tool = (typeof TOOLS)[number];

export interface Setting {
  readonly scale: 1 | 10;
  readonly roundTripMs: 0 | 50;
}

export const NEAR: readonly Setting[] = [
  { scale: 1, roundTripMs: 0 },
  { scale: 10, roundTripMs: 0 },
];
export const NEAR_AND_FAR: readonly Setting[] = [
  ...NEAR,
  ...NEAR.map(({ scale }) => ({ scale, roundTripMs: 50 as const })),
];

/** Cases that are run together. */
export interface Batch {
  readonly names: readonly string[];
  readonly settings: readonly Setting[];
  /** Seconds by name, without the cases that the tool has no counterpart of. */
  run(names: readonly string[], setting: Setting, tool: Tool): Promise<ReadonlyMap<string, number>>;
}

export interface Row extends Setting {
  readonly name: string;
  readonly samples: Record<Tool, number[]>;
}

/** Below this, a time says more about the scheduler than about the work. */
const RESOLUTION_SECONDS = 0.005;

const median = (samples: readonly number[]): number | undefined =>
  samples.toSorted((one, other) => one - other)[samples.length >> 1];

/** Of the slower of tsprov's two ways. */
const ours = ({ samples }: Row): number => Math.max(median(samples['command line']) ?? 0, median(samples.API) ?? 0);

/** How many times as long the peer takes. */
export function lead(row: Row): number | undefined {
  const theirs = median(row.samples.peer);
  return theirs === undefined ? undefined : theirs / Math.max(ours(row), RESOLUTION_SECONDS);
}

/** How many times as long ten times the work takes. */
export function growth(row: Row, rows: readonly Row[]): number | undefined {
  const usual = rows.find((it) => it.name === row.name && it.roundTripMs === row.roundTripMs && it.scale < row.scale);
  return usual && ours(row) / Math.max(ours(usual), RESOLUTION_SECONDS);
}

export const isShort = (row: Row, rows: readonly Row[]): boolean =>
  (lead(row) ?? 1) < 1 || (growth(row, rows) ?? 0) > 10;

/** One run of each case, and two more of those that look short. */
export async function measureBatch(batch: Batch, pattern: RegExp): Promise<Row[]> {
  const rows = batch.names
    .filter((name) => pattern.test(name))
    .flatMap((name) =>
      batch.settings.map((setting): Row => ({ name, ...setting, samples: { 'command line': [], API: [], peer: [] } })),
    );
  const sample = async (chosen: readonly Row[]): Promise<void> => {
    for (const setting of batch.settings) {
      const due = chosen.filter((row) => row.scale === setting.scale && row.roundTripMs === setting.roundTripMs);
      if (due.length === 0) continue;
      for (const tool of TOOLS) {
        const times = await batch.run(
          due.map(({ name }) => name),
          setting,
          tool,
        );
        for (const { name, samples } of due) if (times.has(name)) samples[tool].push(times.get(name)!);
      }
    }
  };
  await sample(rows);
  const doubtful = rows.filter((row) => isShort(row, rows));
  await sample(doubtful);
  await sample(doubtful);
  return rows;
}

export function printRows(shown: readonly Row[], rows = shown): void {
  for (const row of shown) {
    const times = TOOLS.map((tool) => median(row.samples[tool])).map((s) =>
      s !== undefined ? `${(1000 * s).toFixed(0)} ms` : '',
    );
    const factors = [lead(row), growth(row, rows)].map((factor) => (factor ? ratio(factor, 1) : ''));
    const name = row.name.replace(/\w+\.\w+\./, '');
    printRow(`${name} x${row.scale}${row.roundTripMs ? ` at ${row.roundTripMs} ms` : ''}`, ...times, ...factors);
  }
}

export function printSummary(rows: readonly Row[]): void {
  const leads = rows.flatMap((row) => lead(row) ?? []);
  const short = rows.filter((row) => isShort(row, rows));
  console.log(
    `\n  ${new Set(rows.map(({ name }) => name)).size} cases in ${rows.length} rows, ${leads.length} beside a peer.`,
  );
  if (leads.length > 0) console.log(`  The median lead is ${ratio(median(leads)!, 1)}.`);
  console.log(`  Slower than the peer, or growing faster than the work: ${short.length}`);
  printRows(short, rows);
}
