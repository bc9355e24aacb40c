import type { HostVariables } from '../../engine/run.js';
import type { Dict } from '../../values/value.js';
import type { Inherited } from './inherited.js';

/** A host's variables, in which a running value takes the place of each default. */
export function withRunningValues(
  variablesOf: (hostName: string, defaults: Dict) => HostVariables,
  hostName: string,
  inherited: Pick<Inherited, 'running'> | undefined,
): (defaults: Dict) => HostVariables {
  return (defaults) => {
    if (!inherited) return variablesOf(hostName, defaults);
    const variables = variablesOf(hostName, new Map([...defaults, ...inherited.running]));
    return {
      ...variables,
      get(name) {
        const value = variables.get(name);
        return value === null || value === '' ? (inherited.running.get(name) ?? value) : value;
      },
    };
  };
}
