import type { RunOptions } from './open-run.js';

/** The same run with `tsprov_bundle` set to the file, whose name is never taken for a template. */
export function withBundle<Options extends RunOptions>(options: Options, file: string | undefined): Options {
  if (file === undefined) return options;
  const variable = JSON.stringify({ tsprov_bundle: { __ansible_unsafe: file } });
  return { ...options, extraVars: [...(options.extraVars ?? []), variable] };
}
