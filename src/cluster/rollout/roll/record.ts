// Each host notes how far a roll has got with it, so that the same command goes on where one has stopped.
import { readAnswer } from '../../../transport/probe.js';
import { textOf } from '../../../transport/question.js';
import type { ClusterHost, WritableHost } from '../../hosts/cluster.js';
import { writeFiles } from '../../hosts/write.js';
import { DAY_MS } from '../../pki/certificates.js';
import { STATE_DIR } from '../../spec/layout.js';
import { isBegun, STAGES, type HostCheck, type Stage } from './view.js';

const FILE = `${STATE_DIR}/roll.json`;
/** After that, the hosts that were done may need the job again. */
const RESUMED_FOR_MS = 3 * DAY_MS;

export interface RollRecord {
  /** The command's flags. */
  readonly job: string;
  /** When the roll began, in ISO form. */
  readonly since: string;
  readonly stage: Stage;
  readonly excused: readonly HostCheck[];
  /** While it is `rebooting`: the boot that is to end. */
  readonly boot?: string | undefined;
}

export async function readRecord({ remote }: ClusterHost): Promise<RollRecord | undefined> {
  const text = await readAnswer(remote, textOf(FILE));
  try {
    const record = JSON.parse(text) as RollRecord;
    return STAGES.includes(record.stage) && Array.isArray(record.excused) ? record : undefined;
  } catch {
    // A host without a record has its turn again, which loses nothing.
    return undefined;
  }
}

export function writeRecord(host: WritableHost, record: RollRecord): Promise<void> {
  return writeFiles(host, [{ path: FILE, content: `${JSON.stringify({ format: 1, ...record })}\n`, mode: '0600' }]);
}

/** The start of the roll of this job that has stopped, if there is one. */
export function unfinishedSince(
  records: readonly (RollRecord | undefined)[],
  job: string,
  now: number,
): string | undefined {
  const isOpen = (record: RollRecord): boolean =>
    record.job === job && record.stage !== 'done' && now - Date.parse(record.since) < RESUMED_FOR_MS;
  return records.flatMap((record) => (record && isOpen(record) ? record.since : [])).sort()[0];
}

/** Where a host stands in this roll. One that another roll has left out of service is the first to get this job. */
export function standingIn(
  { job, since }: Pick<RollRecord, 'job' | 'since'>,
  record: RollRecord | undefined,
  boot: string,
): Pick<RollRecord, 'stage' | 'excused'> {
  if (record?.job === job && record.since >= since) {
    const hasRebooted = record.stage === 'rebooting' && record.boot !== boot;
    return { stage: hasRebooted ? 'rebooted' : record.stage, excused: record.excused };
  }
  if (!record || !isBegun(record)) return { stage: 'due', excused: [] };
  return { stage: record.stage === 'out' ? 'out' : 'drained', excused: record.excused };
}
