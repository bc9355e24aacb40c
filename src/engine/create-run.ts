import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { locatedItems } from '../playbook/fields.js';
import { Library } from '../playbook/library.js';
import { loadPlay } from '../playbook/load-play.js';
import { loadPlaybook, NOT_IMPORTED } from '../playbook/load-playbook.js';
import type { LoaderServices } from '../playbook/loader.js';
import { ModuleNames } from '../playbook/module-names.js';
import type { Playbook } from '../playbook/tree.js';
import type { LockingHost } from '../transport/host.js';
import { becomeSettings, connectionSettings, rootSettings, type VariableReader } from '../transport/settings.js';
import { pyStr } from '../values/text.js';
import type { Dict } from '../values/value.js';
import { ansibleVersion } from './ansible-version.js';
import { playHosts, requireHostInLimit } from './play/play-hosts.js';
import { playTemplar } from './play/run-play.js';
import { runPlaybook } from './run-playbook.js';
import { createRunState } from './run-state.js';
import type { PlaybookOptions, PlaybookResult, Run } from './run.js';
import type { Execution, RunSetup, RunState } from './state.js';
import { connectionVariables } from './task/connect.js';
import { FactCache } from './variables/fact-cache.js';
import { HostStore } from './variables/host-store.js';
import { VariableScope } from './variables/scope.js';

/** Hosts that work at once. Ansible's five stem from its one process a host. */
const DEFAULT_FORKS = 256;
const EXIT = { ok: 0, failed: 2, unreachable: 4 };

export function createRun(setup: RunSetup): Run {
  // Every command in flight listens to it.
  // Not 0: on Node 20, fetch refuses a signal with that limit.
  setMaxListeners(Infinity, setup.signal);
  return runOn(createRunState(setup));
}

function runOn(run: RunState): Run {
  const store = new HostStore(run.config, FactCache.from(run.config));
  const scopeOf = (host: string, defaults?: Dict): VariableScope =>
    new VariableScope({ run, store, options: {}, host, defaults });
  const reach = (host: string, variable: VariableReader, become: typeof becomeSettings): LockingHost => {
    const defaults = { ...run.config, password: run.password, becomePassword: run.becomePassword };
    const settings = connectionSettings(host, variable, defaults);
    return run.pool.host(settings, become(host, variable, defaults), { isLimited: true });
  };
  return {
    variables(host, defaults) {
      const scope = scopeOf(host, defaults);
      return {
        get: (name) => (scope.lookup(name) === undefined ? undefined : scope.templar.variable(name)),
        origin: (name) => scope.origin(name),
        names: () => scope.names(),
      };
    },
    hostAsRoot: (host) => reach(host, connectionVariables(scopeOf(host)), rootSettings),
    hostOverruling(host, facts) {
      const names = [...facts.keys()].map(pyStr).filter((name) => run.extraVariables.has(name));
      if (names.length === 0) return undefined;
      const variable = connectionVariables(scopeOf(host));
      const withFacts: VariableReader = (name) =>
        (names.includes(name) ? undefined : facts.get(name)) ?? variable(name);
      return { names, remote: reach(host, withFacts, becomeSettings) };
    },
    setVariables: (host, variables) => store.set(host, variables, { fromHost: true }),
    addFacts: (host, facts) => store.addFacts(host, facts),
    load(playbook, options = {}) {
      const services = loaderServices(run, store, options);
      if (typeof playbook === 'string') return loadPlaybook(services, playbook);
      services.library.addPlaybookFolder(playbook.directory);
      const path = join(playbook.directory, 'command line');
      return {
        path,
        plays: locatedItems(playbook.plays, { file: path }, 'plays').map((entry) =>
          loadPlay(services, entry, NOT_IMPORTED),
        ),
      };
    },
    describe(play, options = {}) {
      requireHostInLimit(run, options);
      const templar = playTemplar({ run, options }, store, play);
      const hosts = playHosts(run, play, templar, options.limit);
      return {
        name: pyStr(templar.resolveLeniently(play.name)),
        hosts,
        resolve: (value) => templar.resolveLeniently(value),
      };
    },
    runPlaybooks: (playbooks, options = {}) => runAll(run, store, playbooks, options),
    fork: (own) => runOn({ ...run, ...own }),
    async close() {
      const { background, signal, emit } = run;
      if (background.size > 0 && !signal.aborted) emit({ type: 'notice', message: 'Waiting for async tasks to end' });
      await Promise.all(background);
      run.inventory.python.close();
      await run.pool.close();
    },
  };
}

function loaderServices(run: RunState, store: HostStore, options: PlaybookOptions): LoaderServices {
  const { rolesPath, collectionsPath, privateRoleVars } = run.config;
  const warned = new Set<string>();
  return {
    moduleNames: new ModuleNames(Object.keys({ ...run.modules, ...options.modules })),
    firstRolesPath: options.rolesPath ?? [],
    ...{ rolesPath, collectionsPath, privateRoleVars },
    ansibleVersion: ansibleVersion().full,
    onVersionMismatch: run.config.collectionsOnAnsibleVersionMismatch,
    library: new Library(run.config, run.inventory.python),
    emit(event) {
      // What is missing is named at its first use only.
      if (event.type === 'warning' && warned.has(event.message)) return;
      if (event.type === 'warning') warned.add(event.message);
      run.emit(event);
    },
    templates: run.templates,
    readData: (path) => run.readData(path),
    templarFor: (context, contents) =>
      new VariableScope({ run, store, options, playbookDir: context.play.directory, play: { contents }, context })
        .templar,
  };
}

async function runAll(
  run: RunState,
  store: HostStore,
  playbooks: readonly (string | Playbook)[],
  options: PlaybookOptions,
): Promise<PlaybookResult> {
  const services = loaderServices(run, store, options);
  const loaded = playbooks.map((playbook) =>
    typeof playbook === 'string' ? loadPlaybook(services, playbook) : playbook,
  );
  // A playbook that was read earlier still needs its library for what it includes.
  for (const { directory } of loaded.flatMap(({ plays }) => plays)) services.library.addPlaybookFolder(directory);
  const execution: Execution = {
    run,
    options,
    services,
    modules: { ...run.modules, ...options.modules },
    tags: { tags: options.tags ?? run.config.runTags, skipTags: options.skipTags ?? run.config.skipTags },
    forks: new PQueue({ concurrency: options.forks ?? run.config.forks ?? DEFAULT_FORKS }),
    counts: new Map(),
    failed: new Set(),
    unreachable: new Set(),
    startAt: options.startAtTask,
    isHalted: false,
  };
  requireHostInLimit(run, options);
  if (options.flushCache) for (const host of run.inventory.hostNames()) store.clearFacts(host);
  const { counts, failed, unreachable } = execution;
  for (const playbook of loaded) {
    options.onPlaybook?.(playbook);
    const isComplete = await runPlaybook(execution, store, playbook);
    run.emit({ type: 'recap', counts });
    if (!isComplete || failed.size > 0 || unreachable.size > 0) break;
  }
  return { exitCode: unreachable.size > 0 ? EXIT.unreachable : failed.size > 0 ? EXIT.failed : EXIT.ok, counts };
}
