import type { VersionInUse } from '../cluster/components/versions/in-use.js';

/** What a report says of the cluster that it is about. A run tells more of it as it learns more. */
export interface ClusterLabel {
  readonly name?: string;
  readonly hosts?: readonly string[];
  /** As the hosts had them when the run last looked. */
  readonly found?: readonly VersionInUse[];
  readonly wanted?: readonly VersionInUse[];
}
