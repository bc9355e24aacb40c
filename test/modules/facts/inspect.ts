import { connectionModules } from '../../../src/modules/connection/index.js';
import { factModules } from '../../../src/modules/facts/index.js';
import { toDict, toJson } from '../../../src/values/plain.js';

/** Runs a fact or connection module on `host`, with its defaults filled in, and gives the result as JSON. */
export async function runOn(host, name, given = {}, { checkMode = false, emit = () => {} } = {}) {
  const module = await { ...factModules, ...connectionModules }[`ansible.builtin.${name}`]();
  const defaults = Object.entries(module.arguments).map(([option, spec]) => [option, spec.default]);
  const context = { host, checkMode, emit, signal: new AbortController().signal };
  const { result, apply } = await module.inspect({ ...Object.fromEntries(defaults), ...given }, context);
  return toJson(toDict({ ...result, ...(checkMode ? {} : await apply?.(host)) }));
}
