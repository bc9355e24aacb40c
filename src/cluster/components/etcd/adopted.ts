import { parseAssignments } from '../../hosts/read.js';
import { environmentFile } from '../../hosts/write.js';
import type { Adoption } from '../../spec/adoption.js';
import { passedText } from '../../spec/declare.js';
import { etcdEnvironmentVariables } from '../../spec/features/node.js';
import { haveSameItems, meansTheSame } from '../../spec/meaning.js';
import type { HostSpec } from '../../spec/spec.js';
import type { Environment } from './configuration.js';
import { withoutFlush } from './v2-flush.js';

/** What tells one member from another. */
const OF_THE_HOST = /^ETCD_(NAME|DATA_DIR|INITIAL_CLUSTER(_STATE)?|\w+_URLS|\w+_FILE)$|^ETCDCTL_/;
const VARIABLES: Readonly<Record<string, string>> = {
  ETCD_ELECTION_TIMEOUT: 'etcd_election_timeout',
  ETCD_HEARTBEAT_INTERVAL: 'etcd_heartbeat_interval',
  ETCD_QUOTA_BACKEND_BYTES: 'etcd_quota_backend_bytes',
};

/** The running settings, with those of `ours` that the address plan or the inventory decides. */
export function adoptedEtcdEnvironment(
  { settings }: HostSpec,
  { own, model, stated }: Adoption,
  ours: Environment,
): Environment {
  const wanted = withoutFlush(parseAssignments(model.etcd));
  if (wanted.size === 0) return ours;
  if (!own.etcd) for (const name of wanted.keys()) if (OF_THE_HOST.test(name)) wanted.delete(name);
  const asked = { ...passedText(etcdEnvironmentVariables, settings), ...settings.etcd_extra_vars };
  for (const [name, value] of ours) {
    const isDecided = OF_THE_HOST.test(name) || name === 'image' || name in asked || stated.has(VARIABLES[name] ?? '');
    const isSo =
      meansTheSame(wanted.get(name), value) || (name.endsWith('_URLS') && haveSameItems(wanted.get(name), value));
    if (isDecided && !isSo) wanted.set(name, value);
  }
  return wanted;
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
