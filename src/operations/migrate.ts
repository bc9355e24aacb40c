import { findingsOf } from '../core/errors.js';
import { finding, hasErrors, type Finding } from '../core/findings.js';
import { runChecks, waive, withoutRepeats } from '../cluster/checks/check.js';
import { inventoryChecks } from '../cluster/checks/inventory.js';
import { plannedVersions } from '../cluster/checks/versions.js';
import { defaultVersions, variablesOfHost } from '../cluster/spec/defaults.js';
import { GROUP, groupSource } from '../cluster/spec/groups.js';
import { SettingsReader } from '../cluster/spec/settings-reader.js';
import { namesOf } from '../cluster/spec/spec.js';
import { listDefinitions } from '../cluster/spec/support/definitions.js';
import { sortVariables, type SortedVariable } from '../cluster/spec/support/sort.js';
import type { Inventory } from '../inventory/inventory.js';
import { builtinPlugins } from '../template/builtin-plugins.js';
import type { Lookup, TemplatePlugins } from '../template/plugins.js';
import { pyStr } from '../values/text.js';
import type { Outcome } from './open-cluster.js';
import { openRun, type OpenRun, type RunOptions } from './open-run.js';
import { readSpec } from './read-spec.js';

export interface MigrateOutcome extends Outcome {
  /** One for each place where a variable is set. */
  readonly variables: readonly SortedVariable[];
}

/** Tells what becomes of each variable of a kubespray inventory. It writes nothing, and logs in nowhere. */
export async function migrate(options: RunOptions): Promise<MigrateOutcome> {
  let opened: OpenRun | undefined;
  try {
    opened = await openRun(options, withoutPasswordFiles(builtinPlugins()));
    return await examine(opened);
  } catch (error) {
    return { ok: false, findings: findingsOf(error), variables: [] };
  } finally {
    await opened?.run.close();
  }
}

async function examine(opened: OpenRun): Promise<MigrateOutcome> {
  const { inventory, extraVariables } = opened;
  const notes = inventory.hostCount === 0 ? [addStandIn(inventory)] : [];
  const { spec, findings: resolved, variablesOf } = await readSpec(opened, false);
  const subject = { spec, inventory, variablesOf };
  const checked = await runChecks(inventoryChecks, subject);
  const findings = waive(withoutRepeats([...notes, ...resolved, ...checked]), spec.settings.tsprov_waive);
  // As in validate: past an error, a version may be a default in the place of what is written.
  if (!hasErrors(findings)) findings.push(...waive(await plannedVersions.run(subject), spec.settings.tsprov_waive));
  const defaults = defaultVersions(spec.settings.kube_version);
  const variables = sortVariables(listDefinitions(inventory, extraVariables, namesOf(spec.hosts)), {
    spec,
    findings,
    readerOf: (name) => new SettingsReader(name, variablesOfHost(variablesOf, { name, defaults }), () => {}),
  });
  return { ok: !hasErrors(findings), findings, variables };
}

/** Kubespray's sample lists no host, and group_vars count only on one. */
function addStandIn(inventory: Inventory): Finding {
  const host = 'stand-in';
  const source = groupSource(inventory, GROUP.controlPlane);
  inventory.addHost(host, new Map([['inventory_dir', inventory.directories[0] ?? '.']]));
  for (const group of Object.values(GROUP)) {
    inventory.addGroup(group);
    inventory.addToGroup(host, group);
  }
  const message = 'the inventory has no hosts, so its variables are read as on a host with every role';
  return finding({ code: 'role-group-empty', severity: 'warning', message, fix: 'List the hosts.', source });
}

/** The `password` lookup saves what it draws. A value of the same shape does for sorting. */
function withoutPasswordFiles(plugins: TemplatePlugins): TemplatePlugins {
  const password = plugins.lookups.get('password')!;
  const unsaved: Lookup = {
    run: (terms, keywords, context) =>
      password.run(
        terms.map((term) => ['/dev/null', ...(pyStr(term).match(/(?<=\s)\w+=\S+/g) ?? []), 'seed=migrate'].join(' ')),
        keywords,
        context,
      ),
  };
  return { ...plugins, lookups: new Map([...plugins.lookups, ['password', unsaved]]) };
}
