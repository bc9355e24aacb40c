import { mergeDicts } from '../../values/merge.js';
import { toDict, type PlainRecord } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict } from '../../values/value.js';
import { bindArguments } from '../arguments.js';
import { ModuleFailure, type Inspection, type Module } from '../module.js';
import { holds } from './outcome.js';

function mergedFacts(modules: readonly Module[], results: readonly PlainRecord[]): PlainRecord {
  let facts: Dict = new Map();
  for (const [index, result] of results.map((each) => toDict(each)).entries()) {
    if (holds(result, 'failed')) {
      const reason = pyStr(result.get('msg') ?? '');
      throw new ModuleFailure(`The following modules failed to execute: ${modules[index]!.name}\n${reason}`);
    }
    const more = result.get('ansible_facts');
    if (isDict(more)) facts = mergeDicts(facts, more, { recursive: true, listMerge: 'append_rp' });
  }
  return { ansible_facts: facts, changed: false };
}

/** Fact gathering by the modules that `ansible_facts_modules` names. The task's options go to `setup` alone. */
export function gatheringWith(gathering: Module, modules: readonly Module[]): Module {
  return {
    ...gathering,
    async inspect(args, context) {
      const found: Inspection[] = [];
      for (const module of modules) {
        const own = module.name === 'ansible.builtin.setup' ? args : bindArguments(module, new Map()).args;
        found.push(await module.inspect(own, context));
      }
      const inspected = found.map(({ result }) => result ?? {});
      return {
        result: mergedFacts(modules, inspected),
        // A module that is a program does its reading here.
        async apply(host) {
          const results: PlainRecord[] = [];
          for (const { result, apply } of found) results.push({ ...result, ...(await apply?.(host)) });
          return mergedFacts(modules, results);
        },
      };
    },
  };
}
