import { setting, type Defaulted } from './declare.js';
import { version, word } from './kinds.js';
import { defaultVersion } from './versions/lookup.js';
import type { VersionVariable } from './versions/table.js';

/** A variable that chooses a release. Its default is that of a new cluster with the default Kubernetes. */
export function release(name: VersionVariable, meaning: string): Defaulted<string> {
  return setting(name.endsWith('_tag') ? word : version, defaultVersion(name), meaning);
}
