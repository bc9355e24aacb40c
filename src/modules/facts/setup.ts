import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, type Inspection, type ModuleContext } from '../../engine/module.js';
import type { HostReader } from '../../transport/host.js';
import { fnmatch } from '../../values/fnmatch.js';
import type { Plain } from '../../values/plain.js';
import type { Collector } from './collector.js';
import { dateTime } from './collectors/date-time.js';
import { distribution, lsb, packageManager } from './collectors/distribution.js';
import { hardware } from './collectors/hardware.js';
import { localFacts } from './collectors/local.js';
import { network, resolver } from './collectors/network.js';
import { platform, python, serviceManager, user } from './collectors/platform.js';
import { securityCollectors } from './collectors/security.js';
import { systemCollectors } from './collectors/system.js';
import { virtualization } from './collectors/virtualization.js';
import { selectCollectors } from './subsets.js';
import { takeSurvey } from './survey.js';

const setupArguments = {
  gather_subset: { type: 'str[]', default: ['all'] },
  gather_timeout: { type: 'int', default: 10 },
  filter: { type: 'str[]', default: [] },
  fact_path: { type: 'path', default: '/etc/ansible/facts.d' },
} as const;

/** Each comes after those that it needs. */
const COLLECTORS: readonly Collector[] = [
  platform,
  distribution,
  lsb,
  packageManager,
  serviceManager,
  user,
  python,
  dateTime,
  resolver,
  network,
  hardware,
  virtualization,
  ...securityCollectors,
  ...systemCollectors,
];

/** The facts under their names as variables. */
export async function readFacts(
  host: HostReader,
  collectors: readonly Collector[] = COLLECTORS,
  timeoutSeconds: number = setupArguments.gather_timeout.default,
): Promise<Record<string, Plain>> {
  const survey = await takeSurvey(host, collectors, timeoutSeconds);
  const facts: Record<string, Plain> = {};
  for (const collector of collectors) {
    if (survey.system === 'Linux' || !collector.linuxOnly) Object.assign(facts, collector.collect(survey, facts));
  }
  return Object.fromEntries(
    Object.entries(facts).map(([name, value]) => [`ansible_${name.replaceAll('-', '_')}`, value]),
  );
}

async function gather(args: Arguments<typeof setupArguments>, { host, emit }: ModuleContext): Promise<Inspection> {
  const local = localFacts(args.fact_path, (message) => emit({ type: 'warning', message }));
  const collectors = selectCollectors([...COLLECTORS, local], args.gather_subset);
  const entries: [string, Plain][] = [
    ...Object.entries(await readFacts(host, collectors, args.gather_timeout)),
    ['gather_subset', args.gather_subset],
    ['module_setup', true],
  ];
  const patterns = args.filter.filter(Boolean);
  const passes = (name: string): boolean =>
    patterns.length === 0 || patterns.some((pattern) => fnmatch(name, pattern) || fnmatch(name, `ansible_${pattern}`));
  return { result: { ansible_facts: Object.fromEntries(entries.filter(([name]) => passes(name))) } };
}

export const setup = defineModule({
  name: 'ansible.builtin.setup',
  summary: 'Gathers facts about a host.',
  arguments: setupArguments,
  inspect: gather,
});

export const gatherFacts = defineModule({
  name: 'ansible.builtin.gather_facts',
  summary: 'Gathers facts about a host, as `setup` does.',
  // With one fact module there is nothing for `parallel` to change.
  arguments: { ...setupArguments, parallel: { type: 'bool' } },
  inspect: (args, context) => gather(args, context),
});
