// The two forms of a member: tsprov's own, and the one that kubespray installed.
import { parseAssignments } from '../../hosts/read.js';
import type { Service } from '../../hosts/units.js';
import { environmentFile } from '../../hosts/write.js';
import type { Adoption } from '../../spec/adoption.js';
import { passedText } from '../../spec/declare.js';
import type { Intent } from '../../spec/edits.js';
import { etcdEnvironmentVariables } from '../../spec/features/node.js';
import { etcdLeafPaths } from '../../spec/layout.js';
import { haveSameItems, meansTheSame } from '../../spec/meaning.js';
import type { HostSpec } from '../../spec/spec.js';
import type { Environment } from './environment.js';
import { withoutFlush } from './v2-flush.js';

export interface EtcdForm {
  /** What the member is to run with, given the settings of a member of tsprov's own. */
  environment(ours: Environment): Environment;
  readonly metricsPort: number | undefined;
  /** The text of `/etc/etcd.env` with these settings. */
  fileWith(settings: Environment): string;
  /** The manifest that its next one starts from, given the installed one. Empty for a new pod. */
  podBasis(installed: string): string;
  /** Those of its certificates that it is restarted for. */
  readonly certificates: readonly string[];
  readonly service: Pick<Service, 'hasOtherStarter'>;
  /** It may run with no record of the files that it was started with. */
  readonly mayLackStartRecord: boolean;
}

export function etcdForm(host: HostSpec): EtcdForm {
  return host.adoption ? adoptedForm(host, host.adoption) : ownForm(host);
}

function ownForm(host: HostSpec): EtcdForm {
  return {
    environment: (ours) => ours,
    metricsPort: host.settings.etcd_metrics_port,
    fileWith: environmentFile,
    podBasis: () => '',
    certificates: [etcdLeafPaths('member', host).certificate],
    service: { hasOtherStarter: false },
    mayLackStartRecord: false,
  };
}

function adoptedForm(host: HostSpec, adoption: Adoption): EtcdForm {
  const { etcd: file } = adoption.own;
  return {
    environment: (ours) => adoptedEnvironment(host, adoption, ours),
    // Kubespray does not pass it to a pod.
    metricsPort: host.kubeadmCertDir ? undefined : host.settings.etcd_metrics_port,
    fileWith: (settings) => (file ? withAssignments(file, settings) : environmentFile(settings)),
    // It has probes and resources.
    podBasis: (installed) => installed,
    // Kubespray replaces the member's in every run with no restart: etcd reads it at each handshake.
    certificates: [],
    service: { hasOtherStarter: true },
    mayLackStartRecord: true,
  };
}

/** What tells one member from another. */
const OF_THE_HOST = /^ETCD_(NAME|DATA_DIR|INITIAL_CLUSTER(_STATE)?|\w+_URLS|\w+_FILE)$|^ETCDCTL_/;
const VARIABLES: Readonly<Record<string, string>> = {
  ETCD_ELECTION_TIMEOUT: 'etcd_election_timeout',
  ETCD_HEARTBEAT_INTERVAL: 'etcd_heartbeat_interval',
  ETCD_QUOTA_BACKEND_BYTES: 'etcd_quota_backend_bytes',
};

function modelEnvironment({ own, model }: Adoption): Map<string, string> {
  const settings = [...withoutFlush(parseAssignments(model.etcd))];
  return new Map(settings.filter(([name]) => own.etcd !== '' || !OF_THE_HOST.test(name)));
}

/** The model's settings, with those of `ours` that the address plan or the inventory decides. */
function adoptedEnvironment({ settings }: HostSpec, adoption: Adoption, ours: Environment): Environment {
  const wanted = modelEnvironment(adoption);
  if (wanted.size === 0) return ours;
  const running = parseAssignments(adoption.own.etcd);
  const asked = { ...passedText(etcdEnvironmentVariables, settings), ...settings.etcd_extra_vars };
  for (const [name, value] of ours) {
    const isDecided =
      OF_THE_HOST.test(name) || name === 'image' || name in asked || adoption.stated.has(VARIABLES[name] ?? '');
    const isSo = (text: string | undefined): boolean =>
      meansTheSame(text, value) || (name.endsWith('_URLS') && haveSameItems(text, value));
    if (isDecided) wanted.set(name, [running.get(name), wanted.get(name)].find(isSo) ?? value);
  }
  return wanted;
}

export function etcdIntent(host: HostSpec, adoption: Adoption, ours: Environment): Intent {
  const edited = (settings: Environment): Record<string, string> =>
    Object.fromEntries(
      [...settings].filter(
        ([name]) => name === 'ETCD_LISTEN_METRICS_URLS' || !(OF_THE_HOST.test(name) || name === 'image'),
      ),
    );
  const before = edited(modelEnvironment(adoption));
  return { before, after: adoption.model.etcd ? edited(adoptedEnvironment(host, adoption, ours)) : before };
}

/** An environment file with just these values. Every other byte stays. */
export function withAssignments(text: string, wanted: Environment): string {
  const present = parseAssignments(text);
  const line = (name: string): string => environmentFile([[name, wanted.get(name)!]]);
  const edited = text.replace(/^[ \t]*([A-Za-z_]\w*)=.*\n?/gm, (whole, name: string) => {
    if (!wanted.has(name)) return '';
    return wanted.get(name) === present.get(name) ? whole : line(name);
  });
  const added = [...wanted.keys()].filter((name) => !present.has(name)).map(line);
  return added.length > 0 ? edited.replace(/[^\n]$/, '$&\n') + added.join('') : edited;
}
