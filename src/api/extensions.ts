// A program's own modules, filters and checks, in the form that the engine takes.
import { FindingsError, messageOf } from '../core/errors.js';
import { finding, type PlainCode } from '../core/findings.js';
import type { Cluster, ClusterHost } from '../cluster/hosts/cluster.js';
import { variablesOfHost } from '../cluster/spec/defaults.js';
import { ModuleFailure, type Module as EngineModule, type ModuleLoaders } from '../engine/module.js';
import type { OpenCluster, OwnCheck } from '../operations/open-cluster.js';
import { rolesOf } from '../operations/validate.js';
import type { Filter as EngineFilter } from '../template/plugins.js';
import { sh } from '../transport/command.js';
import type { Host as EngineHost, HostReader as EngineReader } from '../transport/host.js';
import { PyError } from '../values/errors.js';
import { toDict, toJson, toValue } from '../values/plain.js';
import type { Check, CheckedHost, CommandResult, Filter, Host, HostReader, Module } from './extension-types.js';

const plainResult = ({ exitCode, stdout, stderr }: CommandResult): CommandResult => ({ exitCode, stdout, stderr });

function readerOf(name: string, host: EngineReader, signal?: AbortSignal): HostReader {
  return { name, read: (argv, { stdin } = {}) => host.read(sh`exec ${argv}`, { stdin, signal }).then(plainResult) };
}

function hostOf(name: string, host: EngineHost): Host {
  return {
    ...readerOf(name, host),
    run: (argv, { stdin } = {}) => host.run(sh`exec ${argv}`, { stdin }).then(plainResult),
  };
}

async function failingTheTask<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    // A lost host keeps its own finding.
    throw error instanceof FindingsError ? error : new ModuleFailure(messageOf(error));
  }
}

function engineModule(name: string, module: Module): EngineModule {
  return {
    name,
    summary: name,
    arguments: module.arguments,
    async inspect(args, { host, hostName, signal }) {
      const plain = toJson(toDict(args)) as Parameters<Module['inspect']>[0];
      const context = { host: readerOf(hostName, host), signal };
      const { result, diffs, apply } = await failingTheTask(() => module.inspect(plain, context));
      return {
        result,
        diffs: diffs?.map((diff) => ({ ...diff, beforeHeader: diff.name, afterHeader: diff.name })),
        apply: apply && ((writable) => failingTheTask(() => apply(hostOf(hostName, writable)))),
      };
    },
  };
}

export function engineModules(modules: Readonly<Record<string, Module>> = {}): ModuleLoaders {
  return Object.fromEntries(
    Object.entries(modules).map(([name, module]) => [name, () => Promise.resolve(engineModule(name, module))]),
  );
}

export function engineFilters(filters: Readonly<Record<string, Filter>> = {}): Map<string, EngineFilter> {
  const adapt = (filter: Filter): EngineFilter => ({
    apply(input, args, keywords) {
      if (keywords.size > 0) throw new PyError('TypeError', 'this filter takes its arguments by position');
      const [plainInput, plainArgs] = [toJson(input), args.map(toJson)];
      try {
        const output = filter(plainInput, ...plainArgs);
        if (output instanceof Promise) throw new Error('a filter cannot be async');
        return toValue(output);
      } catch (error) {
        throw new PyError('ValueError', messageOf(error));
      }
    },
  });
  return new Map(Object.entries(filters).map(([name, filter]) => [name, adapt(filter)]));
}

function checkedHost(host: ClusterHost, { signal }: Cluster, { variablesOf }: OpenCluster): CheckedHost {
  return {
    ...readerOf(host.name, host.remote, signal),
    roles: rolesOf(host),
    address: host.addresses.bind.value,
    variable(name) {
      const value = variablesOfHost(variablesOf, host).get(name);
      return value === undefined ? undefined : toJson(value);
    },
  };
}

export function engineCheck(check: Check): OwnCheck {
  // A user's code is none of tsprov's, and no decision of tsprov's depends on it.
  const code = check.code as PlainCode;
  return (open) => ({
    name: check.code,
    async run({ cluster }) {
      const { signal } = cluster;
      try {
        const problems = await check.run({
          hosts: cluster.hosts.map((host) => checkedHost(host, cluster, open)),
          signal,
        });
        return problems.map((problem) => finding({ ...problem, code }));
      } catch (error) {
        if (signal.aborted || error instanceof FindingsError) throw error;
        const message = `the check ${check.code} could not run: ${messageOf(error)}`;
        return [finding({ code, message, fix: 'Mend the check.' })];
      }
    },
  });
}
