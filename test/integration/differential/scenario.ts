import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { $ } from 'zx';
import { packageFile } from '../../../src/core/package-files.js';
import type { Lab } from '../../../src/lab/index.js';
import { useLab } from '../../support/lab.js';
import {
  AWAIT_FIREWALLD,
  collectionTools,
  collectionToolsAndPython,
  withoutLogind,
  withoutPython,
  withPython,
} from './images.js';
import { parseTranscript, type Transcript } from './transcript.js';

export interface Scenario {
  /** The folder under scenarios/ that holds playbook.yml, setup.sh, state.sh and the recording. */
  name: string;
  /** For tools that are written in Python. Every other scenario is replayed on a host that has none. */
  needsPython?: boolean;
  /** Only a `node` host may mount, or change its name. An `ssh` host has the collections' tools, and no web server. */
  kind?: 'ssh' | 'systemd' | 'node';
  /** Return values that must be there, but whose content is not compared. */
  volatile?: readonly string[];
  /** Return values that only one of the two gives; docs/compatibility-modules.md lists them. */
  unshared?: readonly string[];
  /** The same, for check mode alone, in which Ansible often returns less. */
  unsharedInCheckMode?: readonly string[];
  /** Lists that Ansible gives in no fixed order. */
  unordered?: readonly string[];
}

type Observation = Transcript & { state: string[] };

const here = fileURLToPath(new URL('.', import.meta.url));
const cli = packageFile('dist/cli.js');
/** With the path of `ansible-playbook` in this variable, the suite records instead of comparing. */
const ansible = process.env.TSPROV_RECORD_WITH;
const PASSES = { 'check mode': ['--check'], 'the first run': [], 'the second run': [] };

/** The image with Python starts firewalld, which would clear the packet filter in the middle of a scenario. */
const SETTLE = `${AWAIT_FIREWALLD}; systemctl stop firewalld`;

const read = (...path: string[]) => readFileSync(join(here, ...path), 'utf8');

/** Gives the host the scenario's starting state. */
export async function setUp(lab: Lab, name: string, kind?: Scenario['kind']): Promise<void> {
  const key = `mkdir -p /srv/www; cat > /srv/www/key.asc <<'EOF'\n${read('repository-key.asc')}EOF`;
  const common = kind === 'ssh' ? ['set -e'] : [SETTLE, 'set -e', key, read('web-server.sh')];
  await lab.output('node1', [...common, read('scenarios', name, 'setup.sh')].join('\n'));
}

export async function runPlaybook(
  lab: Pick<Lab, 'inventory'>,
  playbook: string,
  flags: readonly string[] = [],
): Promise<string> {
  const program = ansible ? [ansible] : [process.execPath, cli, 'playbook'];
  const python = { ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3' };
  const env = { ...process.env, ...(ansible && python), ANSIBLE_PIPELINING: 'true', ANSIBLE_NOCOLOR: 'true' };
  const { stdout, stderr } = await $({
    env,
    input: '',
    nothrow: true,
    quiet: true,
  })`${program} -v -i ${lab.inventory} ${flags} ${playbook}`;
  assert.match(stdout, /^PLAY RECAP/m, stdout + stderr);
  return stdout;
}

function without(keys: readonly string[], { tasks }: Transcript, unordered: readonly string[] = []) {
  return tasks.map((task) => ({
    ...task,
    result: Object.fromEntries(
      Object.entries(task.result)
        .filter(([key]) => !keys.includes(key))
        .map(([key, value]) => [key, unordered.includes(key) ? (value as string[]).toSorted() : value]),
    ),
  }));
}

/** Runs a playbook three times on one fresh host, and compares each run with what Ansible did on its twin. */
export function differential(scenario: Scenario): void {
  const { name, needsPython, kind = 'systemd' } = scenario;
  describe(`${name}, compared with Ansible`, function () {
    if (ansible) this.timeout(1_200_000);
    const [plain, python] = kind === 'ssh' ? [collectionTools, collectionToolsAndPython] : [withoutPython, withPython];
    const lab = useLab({ nodes: 1, kind, ...(ansible || needsPython ? python : plain) });
    replay(scenario, lab);
  });
}

/** How a host differs from the one that Ansible was recorded on. */
export interface OtherHost {
  flags(): string[];
  /** Rewrites the recording's text to what is true of this host. */
  adapt(recording: string): string;
}

/** The scenario's tests, on a host that nothing else has changed yet. Only the usual host is ever recorded. */
export function replay(scenario: Scenario, lab: () => Lab, other?: OtherHost): void {
  before('keep logind out', () => withoutLogind(lab()));
  before('set the host up', () => setUp(lab(), scenario.name, scenario.kind));
  comparePasses(scenario, () => ({ inventory: lab().inventory, exec: (script) => lab().exec('node1', script) }), other);
}

/** Where a scenario runs: a host named node1. */
export interface Stage {
  readonly inventory: string;
  exec(script: string): Promise<{ stdout: string }>;
}

export const scenarioFile = (name: string, file: string) => read('scenarios', name, file);

/** One test for each pass, on a stage that has been set up. */
export function comparePasses(scenario: Scenario, stage: () => Stage, other?: OtherHost): void {
  const { name, volatile = [], unshared = [], unsharedInCheckMode = [] } = scenario;
  const records = Boolean(ansible) && !other;
  const recording = join(here, 'scenarios', name, 'ansible.json');
  const recorded: Record<string, Observation> = {};

  for (const [pass, flags] of Object.entries(PASSES)) {
    it(`${records ? 'records' : 'agrees in'} ${pass}`, async () => {
      const output = await runPlaybook(stage(), join(here, 'scenarios', name, 'playbook.yml'), [
        ...flags,
        ...(other?.flags() ?? []),
      ]);
      const { stdout: state } = await stage().exec(`exec 2>&1\n${read('scenarios', name, 'state.sh')}`);
      const actual = { ...parseTranscript(output, volatile), state: state.split('\n') };
      if (records) {
        assert.ok(actual.tasks.length > 0 && actual.tasks.every(({ status }) => status !== 'missing'), output);
        recorded[pass] = actual;
        return writeFileSync(recording, `${JSON.stringify(recorded, null, 2)}\n`);
      }
      const text = readFileSync(recording, 'utf8');
      const expected: Observation = JSON.parse(other?.adapt(text) ?? text)[pass];
      const skipped = flags.length > 0 ? [...unshared, ...unsharedInCheckMode] : unshared;
      assert.deepEqual(
        { ...actual, tasks: without(skipped, actual, scenario.unordered) },
        { ...expected, tasks: without(skipped, expected, scenario.unordered) },
      );
    });
  }
}
