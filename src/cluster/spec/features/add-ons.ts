import { ADD_ON_NAMES, ADD_ONS, type AddOnName } from '../add-ons/index.js';
import { setting, type Defaulted } from '../declare.js';
import * as kind from '../kinds.js';
import { release } from '../release-variable.js';

type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (each: infer All) => void
  ? All
  : never;

type AddOnVariables = AllOf<(typeof ADD_ONS)[AddOnName]['variables']> &
  Record<`${AddOnName}_enabled`, Defaulted<boolean>> &
  Record<`${AddOnName}_version`, Defaulted<string>>;

const entries = ADD_ON_NAMES.flatMap((name) => [
  [`${name}_enabled`, setting(kind.flag, false, `Install ${ADD_ONS[name].label}`)],
  [`${name}_version`, release(`${name}_version`, 'Its release')],
  ...Object.entries(ADD_ONS[name].variables),
]);

export const addOnVariables = {
  helm_enabled: setting(kind.flag, false, 'Install Helm on the control-plane hosts'),
  ...(Object.fromEntries(entries) as AddOnVariables),
};
