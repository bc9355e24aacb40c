import { mapContainer } from '../../template/containers.js';
import { isDict, type Value } from '../../values/value.js';
import type { VariableScope } from '../variables/scope.js';

/** Takes the entries that are `omit` out of mappings, and under native typing out of lists too. */
export function withoutOmitted(whole: Value, { templar, viewpoint }: VariableScope): Value {
  const { omit } = viewpoint.run;
  const cleansLists = templar.typing === 'native';
  function clean(value: Value): Value {
    if (!isDict(value) && !(Array.isArray(value) && (cleansLists || value.some(isDict)))) return value;
    // What holds no `omit` is shared, or a fact that grows in a loop would be copied whole in each round.
    const cleaned = mapContainer(value, clean);
    if (!isDict(cleaned))
      return cleansLists && cleaned.includes(omit) ? cleaned.filter((item) => item !== omit) : cleaned;
    for (const item of cleaned.values())
      if (item === omit) return new Map([...cleaned].filter(([, each]) => each !== omit));
    return cleaned;
  }
  return clean(whole);
}
