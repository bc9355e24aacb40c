import { withPassedFields } from '../../spec/declare.js';
import { containerdFields } from '../../spec/features/node.js';
import type { JsonObject } from '../../spec/kinds.js';
import type { HostSettings } from '../../spec/variables.js';

export type Runtime = {
  readonly name: string;
  /** Those of its table in config.toml. */
  readonly fields: JsonObject;
  readonly options: JsonObject;
};

/** Inventories quote their switches for kubespray's sake, and containerd refuses a quoted one. */
function typed(text: string): boolean | string {
  return text === 'true' || text === 'false' ? text === 'true' : text;
}

function typedOptions(options: Readonly<Record<string, string>> = {}): JsonObject {
  return Object.fromEntries(Object.entries(options).map(([option, text]) => [option, typed(text)]));
}

/** Those that the inventory states. */
export function runcOptions({ containerd_runc_runtime: runc }: HostSettings): JsonObject {
  return typedOptions(runc?.options);
}

/** Those of the CRI plugin that the inventory states. */
export function criFields(settings: HostSettings): JsonObject {
  return { ...withPassedFields({}, containerdFields, settings), ...settings.containerd_extra_runtime_args };
}

/** Those beside runc. `hasBaseSpec` says whether the host has cri-base.json, without which containerd would not start. */
export function additionalRuntimes(
  settings: HostSettings,
  hasBaseSpec: boolean = settings.containerd_base_runtime_spec_rlimit_nofile !== undefined,
): Runtime[] {
  return settings.containerd_additional_runtimes.map(({ name, type, options, base_runtime_spec: spec }) => ({
    name,
    fields: { runtime_type: type, ...(spec && hasBaseSpec && { base_runtime_spec: `/etc/containerd/${spec}` }) },
    options: typedOptions(options),
  }));
}
