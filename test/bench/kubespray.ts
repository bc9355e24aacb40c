// One inventory, on fresh guests for each tool.
import { twoGuests } from '../kubespray/hosts.js';
import { kubespraySite, type Site } from '../kubespray/site.js';
import { awaitSystemPods } from '../support/takeover.js';
import { mustSucceed } from '../support/tsprov.js';
import { measure, median } from './cluster.js';
import { inSeconds, printRow, ratio } from './measure.js';

async function onFreshGuests<T>(work: (site: Site) => Promise<T>): Promise<T> {
  const hosts = await twoGuests();
  try {
    const site = await kubespraySite(hosts);
    return await work(site).finally(site.stop);
  } finally {
    await hosts.remove();
  }
}

async function timeApply({ lab }: Site): Promise<[first: number, unchanged: number]> {
  await mustSucceed(['plan', '-i', lab.inventory]);
  const apply = ['apply', '-i', lab.inventory];
  return [(await measure(apply)).seconds, (await median(apply)).seconds];
}

async function timeKubespray(site: Site): Promise<[first: number, unchanged: number, underTsprov: number]> {
  const seconds = async (tool: 'ansible' | 'tsprov') => (await site.play(tool, ['cluster.yml'])).seconds;
  const first = await seconds('ansible');
  await awaitSystemPods(site.lab);
  return [first, await seconds('ansible'), await seconds('tsprov')];
}

export async function benchKubespray(): Promise<void> {
  printRow('', 'first run', 'unchanged run');
  if (!process.env.TSPROV_KUBESPRAY || !process.env.TSPROV_ANSIBLE)
    return printRow('kubespray', 'not measured', 'not measured');
  const [first, unchanged] = await onFreshGuests(timeApply);
  printRow('apply', inSeconds(first), inSeconds(unchanged));
  const [theirFirst, theirUnchanged, underTsprov] = await onFreshGuests(timeKubespray);
  printRow('kubespray', inSeconds(theirFirst), inSeconds(theirUnchanged));
  printRow('kubespray / apply', ratio(theirFirst, first), ratio(theirUnchanged, unchanged));
  printRow('kubespray under tsprov playbook', '', inSeconds(underTsprov));
  printRow('Ansible / tsprov playbook', '', ratio(theirUnchanged, underTsprov));
}
