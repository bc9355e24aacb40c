// A member's settings, by the names of etcd's environment variables.

/** What etcd is told of its cluster at its first start. Once it has data, it ignores this. */
export interface InitialCluster {
  /** `name=url,name=url` */
  readonly members: string;
  readonly state: 'new' | 'existing';
}

export type Environment = ReadonlyMap<string, string>;

export const FIRST_START_PREFIX = 'ETCD_INITIAL_CLUSTER';

/** The names of the settings that differ, leaving out those that a member with data ignores. */
export function changedSettings(installed: Environment | undefined, wanted: Environment): string[] {
  const names = new Set([...wanted.keys(), ...(installed?.keys() ?? [])]);
  return [...names].filter((name) => !name.startsWith(FIRST_START_PREFIX) && installed?.get(name) !== wanted.get(name));
}
