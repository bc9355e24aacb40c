// Modules and filters are tasks of a playbook. A task lasts until the next one starts.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { builtinModules } from '../../../src/modules/index.js';
import { inScratchFolder } from '../measure.js';
import { FILTER_CASES, filterData } from './filters.js';
import { CONTROLLER_CASES, HOST_CASES, numbered, WORK, type ModuleCase, type ModuleInput } from './modules.js';
import { NEAR, NEAR_AND_FAR, type Batch, type Tool } from './table.js';
import type { Target } from './target.js';
import { runWork } from './tools.js';

export function writeFiles(folder: string, files: Readonly<Record<string, string>>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

type Task = Readonly<Record<string, unknown>> & { readonly name: string };

interface Play {
  readonly inventory: string;
  readonly tasks: readonly Task[];
  readonly files?: Readonly<Record<string, string>>;
  readonly vars?: object;
}

/** The tool reads the clock itself, for each task's heading: its output may arrive late, and in bursts. */
const stamped = (task: Task): Task => ({ ...task, name: `${task.name}@{{ now().timestamp() }}` });

/** Seconds by task name, and the names of which a task changed something. */
function readTasks(output: string) {
  const headings = [...output.matchAll(/^TASK \[(.*)@([\d.]+)\]/gm)];
  const [seconds, changed] = [new Map<string, number>(), new Set<string>()];
  for (const [index, next] of headings.slice(1).entries()) {
    const { 1: name, 2: began, index: start } = headings[index]!;
    seconds.set(name!, (seconds.get(name!) ?? 0) + Number(next[2]) - Number(began));
    if (/^changed: /m.test(output.slice(start, next.index))) changed.add(name!);
  }
  return { seconds, changed };
}

/** A task that fails ends the benchmark. */
function timeTasks({ inventory, tasks, files, vars }: Play, tool: Tool) {
  return inScratchFolder(async (scratch) => {
    const [start, end] = [
      { name: 'start', debug: { msg: '{{ first }}' } },
      { name: 'end', debug: {} },
    ];
    const play = {
      hosts: 'node1',
      become: true,
      gather_facts: false,
      vars_files: ['vars.json'],
      tasks: [start, ...tasks, end].map(stamped),
    };
    writeFiles(scratch, {
      ...files,
      'vars.json': JSON.stringify({ first: 0, ...vars }),
      'play.yml': JSON.stringify([play]),
    });
    const args = ['-i', inventory, 'play.yml'];
    const API = ['runPlaybook', { inventory, playbook: 'play.yml' }] as const;
    const run = await runWork(
      { 'command line': ['playbook', ...args], API, peer: ['ansible-playbook', ...args] },
      tool,
      scratch,
    );
    const read = readTasks(run?.stdout ?? '');
    if (run)
      assert.deepEqual(
        tasks.filter(({ name }) => !read.seconds.has(name)),
        [],
        'these tasks were not timed',
      );
    return read;
  });
}

/** Before the clock starts: the login, the facts that `package` and `service` choose by, and a job to ask about. */
const WARM_UP = [
  { name: 'start', setup: { gather_subset: ['min'] } },
  { name: 'start', command: 'true', async: 60, poll: 0, register: 'job' },
];

function moduleBatch(cases: Record<string, ModuleCase>, target?: Target): Batch {
  const changes = new Map<string, boolean>();
  return {
    names: Object.keys(cases).map((name) => `module ${name}`),
    settings: target ? NEAR_AND_FAR : NEAR,
    async run(names, { scale, roundTripMs }, tool) {
      const inputs = names.flatMap((name): (ModuleInput & { name: string; module: string })[] => {
        const short = name.split(' ')[1]!;
        const [input, module] = [cases[short]!, Object.keys(builtinModules).find((it) => it.endsWith(`.${short}`))!];
        if (typeof input === 'function') return [{ name, module, ...input(scale) }];
        if (scale === 1) return [{ name, module, ...input }];
        // Ten of the same say nothing new of the peer, and would double its share.
        const keywords = { ...input.keywords, loop: numbered(scale, Number) };
        return tool === 'peer' ? [] : [{ name, module, ...input, keywords }];
      });
      if (inputs.length === 0 || (tool === 'peer' && !process.env.TSPROV_ANSIBLE)) return new Map();
      const scripts = inputs.flatMap(({ prepare }) => (prepare ? `(cd ${WORK}; ${prepare}\n)` : []));
      await target?.run(['set -e', `find ${WORK} -mindepth 1 -delete`, ...scripts].join('\n'));
      const tasks = inputs.map(({ name, module, args, keywords }) => ({ name, [module]: args, ...keywords }));
      const play = {
        inventory: target ? await target.inventory(roundTripMs) : 'node1,',
        tasks: [...(target ? WARM_UP : []), ...tasks.flatMap((task) => [task, task])],
        files: Object.assign({}, ...inputs.map(({ files }) => files)),
      };
      const { seconds, changed } = await timeTasks(play, tool);
      for (const { name } of inputs) {
        if (!changes.has(name)) changes.set(name, changed.has(name));
        assert.equal(changed.has(name), changes.get(name), `the tools differ on whether ${name} changes something`);
      }
      return seconds;
    },
  };
}

export function moduleBatches(target: Target): Batch[] {
  return [moduleBatch(CONTROLLER_CASES), ...HOST_CASES.map((cases) => moduleBatch(cases, target))];
}

export function filterBatch(): Batch {
  const expressions = new Map(
    Object.entries(FILTER_CASES).flatMap(([family, cases]) =>
      cases.map(([name, expression]) => [`filter ${family} ${name}`, expression]),
    ),
  );
  return {
    names: [...expressions.keys()],
    settings: NEAR,
    async run(names, { scale }, tool) {
      const tasks = names.map((name) => ({ name, set_fact: { result: `{{ ${expressions.get(name)} }}` } }));
      return (await timeTasks({ inventory: 'node1,', tasks, vars: filterData(scale, rootCertificates[0]!) }, tool))
        .seconds;
    },
  };
}
