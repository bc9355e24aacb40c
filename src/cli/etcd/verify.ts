import { verifySnapshotFile } from '../../operations/etcd/verify.js';
import { formatFindings } from '../../report/cluster/findings.js';
import { formatSnapshot } from '../../report/cluster/snapshot.js';
import { painterFor } from '../../report/style.js';
import { EXIT } from '../common/cluster-command.js';
import { newCommand } from '../common/new-command.js';
import type { Subcommand } from '../dispatch.js';
import { interruptSignal } from '../terminal/interrupt.js';

const SUMMARY = 'Check a snapshot without any host, and say of which cluster and when it is.';

async function main(argv: string[]): Promise<number> {
  const command = newCommand('tsprov etcd verify', SUMMARY, 'tsprov etcd verify backup.db')
    .argument('<file>', 'a snapshot on this machine')
    .option('--json', 'print one JSON object')
    .parse(argv, { from: 'user' });
  const [signal, paint] = [interruptSignal(), painterFor(process.stdout)];
  const outcome = await verifySnapshotFile(command.args[0]!, signal);
  const lines = outcome.snapshot ? formatSnapshot(outcome.snapshot, paint) : formatFindings(outcome.findings, paint);
  process.stdout.write(`${command.opts().json ? JSON.stringify(outcome, null, 2) : lines.join('\n')}\n`);
  if (outcome.ok) return EXIT.ok;
  return signal.aborted ? EXIT.interrupted : EXIT.findings;
}

export const verify: Subcommand = { summary: SUMMARY, load: () => Promise.resolve({ main }) };
