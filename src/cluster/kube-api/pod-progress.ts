// What moves while pods start. A large cluster or a slow registry takes long, but not long without any of this.
import { sh } from '../../transport/command.js';
import type { Cluster } from '../hosts/cluster.js';
import { isReady, type PodObject } from '../spec/objects/types.js';
import { appOf, containersOf } from './system-pods.js';

const PULLS_EVERY_MS = 10_000;
const NODES_ASKED = 10;

function mayBePulling(pod: PodObject): boolean {
  return containersOf(pod).some(({ state }) =>
    /^(ContainerCreating|PodInitializing)$/.test(state.waiting?.reason ?? ''),
  );
}

export class PodProgress {
  /** Not by a pod's name, or one that is replaced for ever would be progress for ever. */
  private readonly readyPods = new Set<string>();
  private readonly storedBytes = new Map<string, number>();
  private pullsReadAt = Date.now();
  private growths = 0;

  constructor(private readonly cluster: Pick<Cluster, 'nodes'>) {}

  /** Changes whenever one more pod has become ready, or a node has received more of an image. */
  readonly mark = (): string => `${this.readyPods.size} ${this.growths}`;

  async note(pods: readonly PodObject[]): Promise<void> {
    for (const pod of pods.filter(isReady)) {
      const { 'controller-revision-hash': daemon, 'pod-template-hash': replica } = pod.metadata.labels ?? {};
      this.readyPods.add(`${appOf(pod)} ${daemon ?? replica} ${pod.spec.nodeName}`);
    }
    if (Date.now() - this.pullsReadAt < PULLS_EVERY_MS) return;
    this.pullsReadAt = Date.now();
    const pulling = new Set(pods.filter(mayBePulling).map(({ spec }) => spec.nodeName));
    const hosts = this.cluster.nodes.filter(({ nodeName }) => pulling.has(nodeName)).slice(0, NODES_ASKED);
    await Promise.all(
      hosts.map(async ({ name, remote, settings }) => {
        const store = `${settings.containerd_storage_dir}/io.containerd.content.v1.content`;
        const bytes = Number.parseInt((await remote.read(sh`du -sb ${store}`)).stdout);
        if (!(bytes > (this.storedBytes.get(name) ?? 0))) return;
        this.storedBytes.set(name, bytes);
        this.growths += 1;
      }),
    );
  }
}
