import { pyStr } from '../values/text.js';
import type { Value } from '../values/value.js';
import type { ArgumentRules } from './argument-spec.js';

/** A complaint for each set of options that may not be given together. */
export function exclusionProblems(rules: ArgumentRules, isGiven: (name: string) => boolean): string[] {
  const clashes = (rules.mutuallyExclusive ?? []).filter((names) => names.filter(isGiven).length > 1);
  if (clashes.length === 0) return [];
  return [`parameters are mutually exclusive: ${clashes.map((names) => names.join('|')).join(', ')}`];
}

/** A complaint for each option that others make necessary. Defaults count as given. */
export function requirementProblems(rules: ArgumentRules, valueOf: (name: string) => Value | undefined): string[] {
  const isSet = (name: string): boolean => valueOf(name) !== undefined;
  const together = (rules.requiredTogether ?? [])
    .filter((names) => names.some(isSet) && !names.every(isSet))
    .map((names) => `parameters are required together: ${names.join(', ')}`);
  const oneOf = (rules.requiredOneOf ?? [])
    .filter((names) => !names.some(isSet))
    .map((names) => `one of the following is required: ${names.join(', ')}`);
  const conditional = (rules.requiredIf ?? []).flatMap(([name, value, others]) => {
    const missing = others.filter((other) => !isSet(other));
    if (valueOf(name) !== value || missing.length === 0) return [];
    return [`${name} is ${pyStr(value)} but all of the following are missing: ${missing.join(', ')}`];
  });
  return [...together, ...oneOf, ...conditional];
}
