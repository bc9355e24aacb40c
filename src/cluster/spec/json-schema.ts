import type { Json } from '../../values/plain.js';
import type { JsonObject } from './kinds.js';
import { clusterVariables, hostVariables, type Variable } from './variables.js';

const ref = (name: string): JsonObject => ({ $ref: `#/definitions/${name}` });
const mappingOf = (name: string): JsonObject => ({ type: ['object', 'null'], additionalProperties: ref(name) });

function variableSchema({ kind, meaning, default: fallback }: Variable): JsonObject {
  return {
    description: `${meaning}. Takes ${kind.expected}.`,
    ...(fallback === undefined ? {} : { default: fallback as Json }),
    anyOf: [kind.schema ?? {}, ref('undecided')],
  };
}

/** For a YAML inventory, and for a file of `group_vars` or `host_vars`. It refuses nothing that tsprov accepts. */
export function inventorySchema(): JsonObject {
  const variables = Object.entries<Variable>({ ...clusterVariables, ...hostVariables });
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'tsprov inventory and variables',
    allOf: [ref('variables')],
    properties: { all: ref('group') },
    definitions: {
      group: {
        type: ['object', 'null'],
        properties: { vars: ref('variables'), hosts: mappingOf('variables'), children: mappingOf('group') },
      },
      variables: {
        type: ['object', 'null'],
        properties: Object.fromEntries(variables.map(([name, variable]) => [name, variableSchema(variable)])),
      },
      undecided: {
        description: 'Unset, a template or a vault value.',
        type: ['string', 'null'],
        pattern: '^$|\\{[{%]|^\\$ANSIBLE_VAULT;',
      },
    },
  };
}
