// Which add-ons tsprov has provably installed.
import { FIELD_MANAGER } from '../../kube-api/leftovers.js';
import { ADD_ON_NAMES, type AddOnName } from '../../spec/add-ons/index.js';
import type { KubeObject } from '../../spec/objects/types.js';
import type { VersionVariable } from '../../spec/versions/table.js';

/** A selector cannot be changed, so whoever made the Deployment stays its manager, also after tsprov applied its own. */
function isMadeByTsprov(deployment: KubeObject | undefined): boolean {
  const managers = deployment?.metadata.managedFields?.filter(({ fieldsV1 }) => fieldsV1?.['f:spec']?.['f:selector']);
  return managers?.length === 1 && managers[0]!.manager === FIELD_MANAGER;
}

export function builtInAddOnsAmong(workloads: ReadonlyMap<VersionVariable, KubeObject | undefined>): AddOnName[] {
  return ADD_ON_NAMES.filter((name) => isMadeByTsprov(workloads.get(`${name}_version`)));
}
