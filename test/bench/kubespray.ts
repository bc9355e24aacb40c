// One inventory, on fresh hosts for each tool.
import { KUBESPRAY_LAB, kubespraySite } from '../kubespray/site.js';
import { awaitSystemPods } from '../support/takeover.js';
import { mustSucceed } from '../support/tsprov.js';
import { inLab, measure, median } from './cluster.js';
import { inSeconds, printRow, ratio } from './measure.js';

function timeApply(): Promise<number[]> {
  return inLab(KUBESPRAY_LAB, async (lab) => {
    const site = await kubespraySite(lab);
    try {
      await mustSucceed(['plan', '-i', lab.inventory]);
      const apply = ['apply', '-i', lab.inventory];
      return [(await measure(apply)).seconds, (await median(apply)).seconds];
    } finally {
      await site.stop();
    }
  });
}

/** A first run, an unchanged one, and an unchanged one under `tsprov playbook`. */
function timeKubespray(): Promise<number[]> {
  return inLab(KUBESPRAY_LAB, async (lab) => {
    const site = await kubespraySite(lab);
    try {
      const first = await site.play('ansible', 'cluster.yml');
      await awaitSystemPods(lab);
      const again = [await site.play('ansible', 'cluster.yml'), await site.play('tsprov', 'cluster.yml')];
      return [first, ...again].map(({ seconds }) => seconds);
    } finally {
      await site.stop();
    }
  });
}

export async function benchKubespray(): Promise<void> {
  printRow('', 'first run', 'unchanged run');
  if (!process.env.TSPROV_KUBESPRAY || !process.env.TSPROV_ANSIBLE)
    return printRow('kubespray', 'not measured', 'not measured');
  const [first, unchanged] = (await timeApply()) as [number, number];
  printRow('apply', inSeconds(first), inSeconds(unchanged));
  const [theirFirst, theirUnchanged, underTsprov] = (await timeKubespray()) as [number, number, number];
  printRow('kubespray', inSeconds(theirFirst), inSeconds(theirUnchanged));
  printRow('kubespray / apply', ratio(theirFirst, first), ratio(theirUnchanged, unchanged));
  printRow('kubespray under tsprov playbook', '', inSeconds(underTsprov));
  printRow('Ansible / tsprov playbook', '', ratio(theirUnchanged, underTsprov));
}
