// The user's own playbooks, which `apply` runs around the cluster's roles.
import { isDict } from '../../../values/value.js';
import { optional } from '../declare.js';
import * as kind from '../kinds.js';
import { record } from '../records.js';

const list = kind.listOf(kind.matching(/^\P{Cc}+$/u, "a playbook's path"));
const paths: kind.Kind<readonly string[]> = {
  expected: "a playbook's path, or a list of those",
  parse: (value) => list.parse(Array.isArray(value) ? value : [value]),
};
const stages = record({}, { before: paths, after: paths });

/** A misspelt key would leave a hook out in silence. */
const hooks: typeof stages = {
  expected: `a mapping with only before and after, each ${paths.expected}`,
  parse: (value) =>
    isDict(value) && [...value.keys()].every((key) => key === 'before' || key === 'after')
      ? stages.parse(value)
      : undefined,
};

export const hookVariables = {
  tsprov_hooks: optional(hooks, 'Your [playbooks](operations.md#hooks), as `before` and `after`'),
};
