// The bytes that the controller sends to a new worker.
import { connectEngine, engineTraits } from '../../src/lab/engine.js';
import { Operator } from '../support/day-two.js';
import { labVariable } from '../support/lab-hosts.js';
import { mirrorLabArtifacts } from '../support/lab-mirror.js';
import { temporaryLab } from '../support/lab.js';
import { bytesOverSsh } from '../support/ssh-bytes.js';
import { mustSucceed } from '../support/tsprov.js';
import { printRow } from './measure.js';

export async function benchUplink(): Promise<void> {
  const { architecture } = await engineTraits(await connectEngine());
  const { lab, remove } = await temporaryLab({ kind: 'node', nodes: 3 });
  let mirror: Awaited<ReturnType<typeof mirrorLabArtifacts>> | undefined;
  try {
    mirror = await mirrorLabArtifacts(labVariable(lab, 'node1'), architecture, lab.gateway);
    const operator = new Operator(lab);
    operator.set('mirror', mirror.variables);
    operator.list({ etcd: [1], workers: [1] });
    await mustSucceed(operator.apply());
    for (const [work, where, workers] of [
      ['a new worker that reaches the mirror', 'auto', [1, 2]],
      ['one that gets its programs from the controller', 'controller', [1, 2, 3]],
    ] as const) {
      operator.list({ etcd: [1], workers: [...workers] });
      const join = () => mustSucceed(operator.apply('-e', `tsprov_download_on=${where}`));
      printRow(work, `${((await bytesOverSsh(lab, `node${workers.at(-1)}`, join)) / 1e6).toFixed(2)} MB`);
    }
  } finally {
    await mirror?.stop();
    await remove();
  }
}
