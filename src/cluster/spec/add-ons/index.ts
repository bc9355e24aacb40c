import type { AddOn } from './add-on.js';
import { argoCd } from './argo-cd.js';
import { certManager } from './cert-manager.js';
import { gatewayApi } from './gateway-api.js';
import { localPath } from './local-path.js';
import { metalLb } from './metallb.js';
import { metricsServer } from './metrics-server.js';

export const ADD_ONS = {
  metrics_server: metricsServer,
  metallb: metalLb,
  cert_manager: certManager,
  local_path_provisioner: localPath,
  argocd: argoCd,
  gateway_api: gatewayApi,
};

export type AddOnName = keyof typeof ADD_ONS;

export const ADD_ON_NAMES = Object.keys(ADD_ONS) as AddOnName[];

export function addOnNamed(name: AddOnName): AddOn {
  return ADD_ONS[name];
}

/** A table with an entry for each add-on, under its name and the suffix. */
export function byAddOn<Suffix extends string, T>(
  suffix: Suffix,
  make: (addOn: AddOn, name: AddOnName) => T,
): Record<`${AddOnName}${Suffix}`, T> {
  const entries = ADD_ON_NAMES.map((name) => [name + suffix, make(ADD_ONS[name], name)]);
  return Object.fromEntries(entries) as Record<`${AddOnName}${Suffix}`, T>;
}

export function enabledAddOns(settings: Readonly<Record<`${AddOnName}_enabled`, boolean>>): AddOnName[] {
  return ADD_ON_NAMES.filter((name) => settings[`${name}_enabled`]);
}
