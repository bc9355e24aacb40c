// What each node's parts need, which a rollout reads once: it holds the lease, so only its own steps change that.
import { nonEmptyLines, readAnswer } from '../../transport/probe.js';
import type { PartName, PartWork } from '../components/part.js';
import { hostNamed, type Cluster, type ClusterHost } from '../hosts/cluster.js';
import { changedSinceKept } from '../hosts/earlier-files.js';
import type { Supplies } from '../supply/supplies.js';
import { parseMarks, READ_MARKS } from './marks.js';
import { PARTS } from './parts.js';
import type { Goal, NodeView, RolloutView } from './view.js';

export type Works = Readonly<Partial<Record<PartName, PartWork>>>;

export interface Observation {
  readonly view: RolloutView;
  /** By host. */
  readonly works: ReadonlyMap<string, Works>;
}

async function inspectParts(cluster: Cluster, supplies: Supplies, goal: Goal, host: ClusterHost): Promise<Works> {
  const works: Partial<Record<PartName, PartWork>> = {};
  for (const name of host.isHeld ? [] : goal.parts.filter((each) => PARTS[each].runsOn(cluster, host))) {
    const work = await PARTS[name].inspect(cluster, host, supplies);
    const isDone = cluster.forecast?.isRestarted(host.name, name);
    works[name] = isDone ? { ...work, phase: 'running', restarts: [], isUpgrade: false, update: undefined } : work;
  }
  return works;
}

/** The nodes' health is still to be looked at. */
export async function observeParts(cluster: Cluster, supplies: Supplies, goal: Goal): Promise<Observation> {
  const works = new Map<string, Works>();
  const nodes = cluster.nodes.map(async (host): Promise<NodeView> => {
    const { name, isControlPlane, settings } = host;
    const parts = await inspectParts(cluster, supplies, goal, host);
    works.set(name, parts);
    return {
      name,
      isControlPlane,
      isHeld: host.isHeld === true,
      pauses: {
        before: settings.upgrade_node_confirm || settings.upgrade_node_pause_seconds > 0,
        after: settings.upgrade_node_post_upgrade_confirm || settings.upgrade_node_post_upgrade_pause_seconds > 0,
      },
      parts,
      ...parseMarks(host.survey.installed.kubelet && !host.isHeld ? await readAnswer(host.remote, READ_MARKS) : ''),
      changed: [],
      ...{ problems: {}, isLasting: false, isCordoned: false, isUnregistered: false },
    };
  });
  return { view: { nodes: await Promise.all(nodes), hasApi: false, batches: {} }, works };
}

/** After a failure: which parts have a way back. */
export async function withEarlierFiles(cluster: Cluster, goal: Goal, view: RolloutView): Promise<RolloutView> {
  const nodes = view.nodes.map(async (node): Promise<NodeView> => {
    const host = hostNamed(cluster, node.name);
    const parts = { ...node.parts };
    for (const name of goal.parts) {
      const [part, state] = [PARTS[name], parts[name]];
      // The copy of a pod's files is made with its mark, and one without that is of no known age.
      if (!state || !(part.isWrittenByRole || node.marked.includes(name))) continue;
      const changed = await readAnswer(host.remote, changedSinceKept(part.key, part.settingsFiles(cluster, host)));
      parts[name] = { ...state, hasEarlierFiles: nonEmptyLines(changed).length > 0 };
    }
    return { ...node, parts };
  });
  return { ...view, nodes: await Promise.all(nodes) };
}
