// `lab run` from its cache, beside the same cluster built on bare hosts, each from start to removal.
import { temporaryLab } from '../support/lab.js';
import { mustSucceed } from '../support/tsprov.js';
import { CLI, inSeconds, medians, printRow, ratio, timed } from './measure.js';

export async function benchTestClusters(): Promise<void> {
  printRow('', 'cached', 'bare hosts', 'faster');
  for (const flags of [['--etcd-only'], []]) {
    const cached = () => timed(process.execPath, [CLI, 'lab', 'run', ...flags, '--', 'true']);
    const bare = async () => {
      const began = performance.now();
      const { lab, remove } = await temporaryLab({ kind: flags[0] ? 'systemd' : 'node', nodes: 3 });
      await mustSucceed(['apply', '-i', lab.inventory, ...(flags[0] ? ['--tags', 'etcd'] : [])]).finally(remove);
      return { seconds: (performance.now() - began) / 1000 };
    };
    await cached();
    const [fast, slow] = await medians(3, [cached, bare]);
    const cells = [inSeconds(fast!.seconds), inSeconds(slow!.seconds)];
    printRow(['lab run', ...flags].join(' '), ...cells, ratio(slow!.seconds, fast!.seconds));
  }
}
