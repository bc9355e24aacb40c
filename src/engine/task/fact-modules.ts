import type { AnsibleConfig } from '../../core/ansible-config.js';
import { timeoutSignal } from '../../core/wait-clock.js';
import { asList } from '../../playbook/fields.js';
import type { Host } from '../../transport/host.js';
import type { VariableReader } from '../../transport/settings.js';
import { mergeDicts } from '../../values/merge.js';
import { toDict, type PlainRecord } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict } from '../../values/value.js';
import { allEnded } from '../all-ended.js';
import { bindArguments } from '../arguments.js';
import { ModuleFailure, type Inspection, type Module } from '../module.js';
import { holds } from './outcome.js';

const SETUP = 'ansible.builtin.setup';

/** The network systems whose facts come from a module of their own, `NAME_facts`. */
const NETWORK_SYSTEM = /(^|\.)(asa|(dell)?os(6|9|10)|eos|exos|frr|ios|iosxr|ironware|junos|nos|nxos|slxos|voss|vyos)$/;

export interface FactSource {
  readonly module: Module;
  /** For any module but `setup`, which takes the task's. */
  readonly options: Dict;
}

/** The modules that gather a host's facts. */
export function factModuleNames(variable: VariableReader, { factsModules }: AnsibleConfig): string[] {
  const listed = asList(variable('ansible_facts_modules')).flatMap((item) => pyStr(item).split(','));
  const system = pyStr(variable('ansible_network_os') ?? '');
  const smart = NETWORK_SYSTEM.test(system) ? `${system}_facts` : 'setup';
  return (listed.length > 0 ? listed : factsModules).map((name) => (name.trim() === 'smart' ? smart : name.trim()));
}

function mergedFacts(sources: readonly FactSource[], results: readonly PlainRecord[]): PlainRecord {
  let facts: Dict = new Map();
  for (const [index, result] of results.map((each) => toDict(each)).entries()) {
    if (holds(result, 'failed')) {
      const reason = pyStr(result.get('msg') ?? '');
      throw new ModuleFailure(`The following modules failed to execute: ${sources[index]!.module.name}\n${reason}`);
    }
    const more = result.get('ansible_facts');
    if (isDict(more)) facts = mergeDicts(facts, more, { recursive: true, listMerge: 'append_rp' });
  }
  return { ansible_facts: facts, changed: false };
}

/** A module that is a program does its reading in `apply`. */
async function finish({ result, apply }: Inspection, host: Host, seconds?: number): Promise<PlainRecord> {
  const signal = seconds ? timeoutSignal(seconds * 1000) : undefined;
  try {
    const limited: Host = signal
      ? { ...host, run: (command, options) => host.run(command, { ...options, signal }) }
      : host;
    return { ...result, ...(await apply?.(limited)) };
  } catch (error) {
    if (!signal?.aborted) throw error;
    return { failed: true, msg: `Timeout exceeded: it did not end within gather_timeout, ${seconds} s` };
  }
}

/** Fact gathering by other modules than `setup` alone. Their facts are merged in the order of the list. */
export function gatheringWith(gathering: Module, sources: readonly FactSource[]): Module {
  const { gather_timeout: timeout } = gathering.arguments;
  return {
    ...gathering,
    // Only a limit that the task states holds for a program.
    arguments: { ...gathering.arguments, gather_timeout: { type: 'int' } },
    async inspect(args, context) {
      const found: Inspection[] = [];
      for (const { module, options } of sources) {
        const ofSetup = { ...args, gather_timeout: args.gather_timeout ?? timeout?.default };
        found.push(
          await module.inspect(
            module.name === SETUP ? (ofSetup as typeof args) : bindArguments(module, options).args,
            context,
          ),
        );
      }
      const inspected = found.map(({ result }) => result ?? {});
      return {
        result: mergedFacts(sources, inspected),
        async apply(host) {
          const seconds = args.gather_timeout as number | undefined;
          if (args.parallel ?? sources.length > 1)
            return mergedFacts(sources, await allEnded(found.map((each) => finish(each, host, seconds))));
          const results: PlainRecord[] = [];
          for (const each of found) results.push(await finish(each, host));
          return mergedFacts(sources, results);
        },
      };
    },
  };
}
