// Looks at the hosts of a roll: their nodes as the rollout does, their members of etcd, and their boots.
import { observeEtcd } from '../../components/etcd/observe.js';
import { identityOf, isHealthy, isLeader, memberOf, votersOf, type EtcdView } from '../../components/etcd/view.js';
import { hostNamed, type Cluster } from '../../hosts/cluster.js';
import { readBootState, type BootState } from '../../hosts/reboot.js';
import { HealthWatch } from '../health.js';
import { CHECKS, type NodeView } from '../view.js';
import { isBegun, type RollHost, type RollView } from './view.js';

export class RollWatch {
  /** As last seen, by host. */
  readonly boots = new Map<string, BootState>();
  etcd: EtcdView | undefined;
  private readonly health = new HealthWatch();
  private readonly lasting = new HealthWatch();

  constructor(
    private readonly cluster: Cluster,
    private readonly nodes: readonly NodeView[],
  ) {}

  /** For a host on which anything may just have restarted. */
  forget(name: string): void {
    this.health.forget(name);
    this.lasting.forget(name);
  }

  /** The view with these hosts as they are now. */
  async look(view: RollView, hosts: readonly RollHost[]): Promise<RollView> {
    const { cluster } = this;
    const asked = hosts.filter(({ isNode }) => isNode).map((host) => this.nodeOf(host));
    const [nodes, etcd] = await Promise.all([
      this.health.look(cluster, { nodes: this.withNodes(asked), hasApi: false, batches: {} }, asked, () => true),
      hosts.some(({ name }) => hostNamed(cluster, name).isEtcd) ? observeEtcd(cluster) : this.etcd,
    ]);
    this.etcd = etcd;
    const seen = await Promise.all(
      hosts.map(async (host): Promise<[string, RollHost]> => {
        const { name } = host;
        const boot = await readBootState(hostNamed(cluster, name).remote);
        this.boots.set(name, boot);
        const { problem, ...member } = memberOn(etcd, name);
        const problems = {
          ...nodes.nodes.find((node) => node.name === name)?.problems,
          ...(problem && { etcd: problem }),
        };
        const { isLasting } = this.lasting.timed(name, problems);
        return [name, { ...host, ...member, problems, isLasting, wantsReboot: boot.rebootReason !== undefined }];
      }),
    );
    const found = new Map(seen);
    const all = view.hosts.map((host) => found.get(host.name) ?? host);
    const voters = etcd?.members ? votersOf(etcd.members).length : all.filter(({ isVoter }) => isVoter).length;
    return { ...view, hosts: all, hasApi: nodes.hasApi, voters };
  }

  private withNodes(asked: readonly NodeView[]): NodeView[] {
    return this.nodes.map((node) => asked.find(({ name }) => name === node.name) ?? node);
  }

  /** Marked, a node counts only by what it reports from now on. */
  private nodeOf(host: RollHost): NodeView {
    const node = this.nodes.find(({ name }) => name === host.name)!;
    const excused = CHECKS.filter((check) => host.excused.includes(check));
    const hasWorked = isBegun(host) && host.stage !== 'out' && host.stage !== 'drained';
    return hasWorked
      ? { ...node, marked: ['containerd', 'kubelet'], excused }
      : host.isUnverified
        ? node
        : { ...node, marked: [] };
  }
}

function memberOn(
  etcd: EtcdView | undefined,
  name: string,
): Pick<RollHost, 'isVoter' | 'isLeader'> & { problem?: string } {
  const host = etcd?.hosts.find((each) => each.host === name);
  if (!etcd || !host) return { isVoter: false };
  const member = etcd.members ? memberOf(host, etcd.members) : identityOf(host) && { isLearner: false };
  if (!member || member.isLearner) return { isVoter: false, isLeader: false };
  const problem = `etcd does not serve: ${host.problem ?? 'it has no quorum'}`;
  return { isVoter: true, isLeader: isLeader(host), ...(!isHealthy(host) && { problem }) };
}
