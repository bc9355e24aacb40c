// A Pulumi dynamic provider for one cluster. Pulumi serializes it, so each method imports what it needs.
import type { ApplyOptions, InventoryObject, Result } from 'tsprov';

export interface Settings extends Pick<ApplyOptions, 'variables' | 'user' | 'privateKeyFile' | 'etcdOnly'> {
  readonly inventory: InventoryObject;
}

export interface Inputs {
  readonly settings: Settings;
}

export interface Outputs extends Inputs {
  /** Null with `etcdOnly`. */
  readonly kubeconfig: string | null;
}

function must<Given extends Result>(result: Given): Given {
  if (result.ok) return result;
  throw new Error(result.findings.map(({ code, message, fix }) => `[${code}] ${message}\n  Fix: ${fix}`).join('\n'));
}

/** The options that every call takes. */
function common({ inventory, variables, user, privateKeyFile }: Settings): Omit<Settings, 'etcdOnly'> {
  return { inventory, variables, user, privateKeyFile };
}

async function hostsOf(settings: Settings): Promise<string[]> {
  const { validate } = await import('tsprov');
  return must(await validate(common(settings))).hosts.map(({ name }) => name);
}

async function converge(settings: Settings): Promise<Outputs> {
  const { apply } = await import('tsprov');
  return { settings, kubeconfig: must(await apply({ ...settings, confirm: true })).kubeconfig };
}

export const provider = {
  async create({ settings }: Inputs): Promise<{ id: string; outs: Outputs }> {
    const { randomUUID } = await import('node:crypto');
    return { id: randomUUID(), outs: await converge(settings) };
  },

  /** With the same settings it asks the hosts, so that drift is mended too. It never has the cluster replaced. */
  async diff(_id: string, olds: Outputs, { settings }: Inputs): Promise<{ changes: boolean }> {
    const { isDeepStrictEqual } = await import('node:util');
    if (!isDeepStrictEqual(olds.settings, settings)) return { changes: true };
    const { plan } = await import('tsprov');
    return { changes: must(await plan(settings)).changed > 0 };
  },

  async update(_id: string, olds: Outputs, { settings }: Inputs): Promise<{ outs: Outputs }> {
    const { removeNode } = await import('tsprov');
    const staying = await hostsOf(settings);
    const names = (await hostsOf(olds.settings)).filter((name) => !staying.includes(name));
    // The old inventory still says how to reach the hosts that leave.
    if (names.length > 0) must(await removeNode({ ...common(olds.settings), names, confirm: true }));
    return { outs: await converge(settings) };
  },

  async delete(_id: string, { settings }: Outputs): Promise<void> {
    const { reset } = await import('tsprov');
    must(await reset({ ...common(settings), confirm: true }));
  },
};
