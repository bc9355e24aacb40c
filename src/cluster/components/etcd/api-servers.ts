// Where etcd runs in pods, an API server has only its own host's member, and reconnects some time after that is back.
import { hostNamed, type Cluster } from '../../hosts/cluster.js';
import { Pending } from '../../hosts/wait.js';
import { KubeClient } from '../../kube-api/client.js';

/** After that it needs a restart, which comes later in the run. */
const PATIENCE_MS = 90_000;

export class ApiServerWatch {
  private last: { readonly host: string; readonly at: number } | undefined;

  constructor(private readonly cluster: Cluster) {}

  /** What to wait for before this host's member restarts: the API server that served until the last one did. */
  async awayBeforeRestart(host: string): Promise<Pending | undefined> {
    if (!hostNamed(this.cluster, host).kubeadmCertDir) return undefined;
    const { last } = this;
    const problem = last && Date.now() - last.at < PATIENCE_MS && (await this.problemOn(last.host));
    if (problem) return new Pending(`the API server on ${last.host} to serve again`, [last.host], [problem]);
    this.last = (await this.problemOn(host)) ? undefined : { host, at: Date.now() };
    return undefined;
  }

  private problemOn(name: string): Promise<string | undefined> {
    const api = KubeClient.on(this.cluster, hostNamed(this.cluster, name));
    return api.notReadyBecause().finally(() => api.close());
  }
}
