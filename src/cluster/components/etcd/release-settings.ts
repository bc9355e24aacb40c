// Settings that a later etcd has dropped or renamed. As a pod's flag one is fatal, and as a variable it is ignored.
import { parseBoolean } from '../../../values/boolean.js';
import { isOlder } from '../../spec/versions/compare.js';
import type { Environment } from './environment.js';

const EXPERIMENTAL = 'ETCD_EXPERIMENTAL_';
const FEATURE_GATES = 'ETCD_FEATURE_GATES';
const GONE_IN_3_6 = /^ETCD_(ENABLE_V2|EXPERIMENTAL_ENABLE_V2V3|PROXY(_\w+)?)$/;
const GONE_IN_3_7 = /^ETCD_DISCOVERY(_PROXY)?$/;

/** The experimental switches that became feature gates. The other settings only lost the word. */
const GATES = new Map([
  ['INITIAL_CORRUPT_CHECK', 'InitialCorruptCheck'],
  ['COMPACT_HASH_CHECK_ENABLED', 'CompactHashCheck'],
  ['ENABLE_LEASE_CHECKPOINT', 'LeaseCheckpoint'],
  ['ENABLE_LEASE_CHECKPOINT_PERSIST', 'LeaseCheckpointPersist'],
  ['STOP_GRPC_SERVICE_ON_DEFRAG', 'StopGRPCServiceOnDefrag'],
  ['TXN_MODE_WRITE_WITH_SHARED_BUFFER', 'TxnModeWriteWithSharedBuffer'],
]);

/** The same settings, as that version takes them. */
export function settingsForRelease(settings: Environment, version: string): Environment {
  if (isOlder(version, '3.6')) return settings;
  // Kubespray writes this one for 3.6 too, and a takeover restarts nothing.
  const isLeftByKubespray = (name: string): boolean => name === 'ETCD_PROXY' && !settings.has('image');
  if (isOlder(version, '3.7'))
    return new Map([...settings].filter(([name]) => !GONE_IN_3_6.test(name) || isLeftByKubespray(name)));
  return graduated(new Map([...settings].filter(([name]) => !GONE_IN_3_6.test(name) && !GONE_IN_3_7.test(name))));
}

/** Where a setting has both names, the new one counts. */
function graduated(settings: Environment): Environment {
  const result = new Map([...settings].filter(([name]) => !name.startsWith(EXPERIMENTAL)));
  for (const [name, value] of settings) {
    if (!name.startsWith(EXPERIMENTAL)) continue;
    const bare = name.slice(EXPERIMENTAL.length);
    const [gate, gates] = [GATES.get(bare), result.get(FEATURE_GATES)?.split(',') ?? []];
    if (!gate) result.set(`ETCD_${bare}`, result.get(`ETCD_${bare}`) ?? value);
    else if (!gates.some((entry) => entry.trim().startsWith(`${gate}=`)))
      result.set(FEATURE_GATES, [...gates, `${gate}=${parseBoolean(value) ?? value}`].filter(Boolean).join());
  }
  return result;
}
