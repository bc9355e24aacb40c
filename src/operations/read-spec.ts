import { finding, hasErrors, type Finding } from '../core/findings.js';
import { onEachHost } from '../cluster/connect.js';
import type { VariablesOf } from '../cluster/spec/defaults.js';
import { resolveSpec, type ResolvedSpec } from '../cluster/spec/resolve.js';
import { listDefinitions, type Definition } from '../cluster/spec/support/definitions.js';
import { settingsFromFacts } from '../cluster/spec/support/facts.js';
import { readFacts } from '../modules/facts/setup.js';
import { UndefinedVariableError } from '../template/errors.js';
import { toDict } from '../values/plain.js';
import type { OpenRun } from './open-run.js';

export interface ReadSpec extends ResolvedSpec {
  readonly variablesOf: VariablesOf;
}

/** The same variables, in which these settings count as unset where they cannot be evaluated yet. */
function postponing(variablesOf: VariablesOf, settings: readonly Definition[]): VariablesOf {
  const names = new Set(settings.map(({ name }) => name));
  return (host, defaults) => {
    const variables = variablesOf(host, defaults);
    return {
      ...variables,
      get(name) {
        try {
          return variables.get(name);
        } catch (error) {
          if (names.has(name) && error instanceof UndefinedVariableError) return undefined;
          throw error;
        }
      },
    };
  };
}

function postponed({ name, source }: Definition): Finding {
  return finding({
    code: 'variable-needs-facts',
    severity: 'warning',
    message: `${name} is made from a host's facts, and this command logs in nowhere`,
    fix: 'Run tsprov plan to have its value checked.',
    source,
  });
}

/** Hosts are logged in to only if `mayLogIn`, and only if a setting is made from their facts. */
export async function readSpec({ run, inventory, extraVariables }: OpenRun, mayLogIn: boolean): Promise<ReadSpec> {
  const variablesOf = run.variables.bind(run);
  const waiting = settingsFromFacts(listDefinitions(inventory, extraVariables, []));
  if (waiting.length === 0) return { ...resolveSpec(inventory, run), variablesOf };

  const variables = postponing(variablesOf, waiting);
  const { spec, findings } = resolveSpec(inventory, { variables });
  if (!mayLogIn || hasErrors(findings))
    return { spec, findings: [...findings, ...(mayLogIn ? [] : waiting.map(postponed))], variablesOf: variables };

  const gathered = await onEachHost(spec.hosts, async ({ name }) =>
    run.addFacts(name, toDict(await readFacts(run.hostAsRoot(name)))),
  );
  const final = resolveSpec(inventory, run);
  // A host that is away matters here only if a setting needs it.
  const causes = hasErrors(final.findings) ? gathered.findings : [];
  return { spec: final.spec, findings: [...causes, ...final.findings], variablesOf };
}
