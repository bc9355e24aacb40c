// Remembers which suites have passed on which source, so that a long run goes on where it stopped.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Counts {
  readonly passes: number;
  readonly failures: number;
  readonly pending: number;
}

const isSuite = (file: string): boolean => file.endsWith('.test.ts');
const isProse = (file: string): boolean => file.endsWith('.md');
const READS_PROSE = /\bdocs\b|README|CHANGELOG|\bpack\b/;
/** These choose the hosts' software and what a suite draws. */
const SETTINGS = /^TSPROV_(LAB_|TEST_(SEED|MIRROR|MANIFESTS)$)/;

export class TestRecord {
  private readonly sums: ReadonlyMap<string, string>;

  /** The files are read at once: an edit during the run must not pass for tested. */
  constructor(
    private readonly checkout: string,
    private readonly folder: string,
  ) {
    const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
    const files = execFileSync('git', list, { cwd: checkout, encoding: 'utf8' }).split('\0');
    const present = files.filter((file) => file !== '' && existsSync(join(checkout, file))).sort();
    this.sums = new Map(present.map((file) => [file, sum(readFileSync(join(checkout, file)))]));
  }

  passed(suites: readonly string[]): Counts | undefined {
    const path = this.pathOf(suites);
    return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as Counts) : undefined;
  }

  note(suites: readonly string[], counts: Counts): void {
    if (counts.failures > 0 || counts.passes === 0) return;
    mkdirSync(this.folder, { recursive: true });
    writeFileSync(this.pathOf(suites), JSON.stringify(counts));
  }

  /** All files count but the other suites, and the prose unless a suite mentions it. */
  private pathOf(suites: readonly string[]): string {
    const readsProse = suites.some((file) => READS_PROSE.test(readFileSync(join(this.checkout, file), 'utf8')));
    const inputs = [...this.sums].filter(([file]) =>
      isSuite(file) ? suites.includes(file) : readsProse || !isProse(file),
    );
    const settings = Object.entries(process.env).filter(([name]) => SETTINGS.test(name));
    return join(
      this.folder,
      sum(JSON.stringify([inputs, settings.sort(([a], [b]) => a.localeCompare(b)), process.version])),
    );
  }
}

function sum(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
