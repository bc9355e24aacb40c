import { InputError } from '../../core/errors.js';
import { STRATEGIES } from '../../playbook/keywords.js';
import type { Play } from '../../playbook/tree.js';
import type { Templar } from '../../template/templar.js';
import { parseBoolean } from '../../values/boolean.js';
import { pyStr } from '../../values/text.js';
import type { Dict, Value } from '../../values/value.js';
import { allEnded } from '../all-ended.js';
import type { Execution } from '../state.js';
import type { HostStore } from '../variables/host-store.js';
import { VariableScope } from '../variables/scope.js';
import { Batch, type Flow, type StartedPlay } from './batch.js';
import { playHosts, playSetting, serialBatches } from './play-hosts.js';
import { promptVariables } from './prompts.js';
import { runTask } from './run-task.js';
import { hasSelectedTags } from './selection.js';
import { flushHandlers, runSteps } from './steps.js';

/** The variables that a play has before it has hosts. */
export function playTemplar(
  { run, options }: Pick<Execution, 'run' | 'options'>,
  store: HostStore,
  play: Play,
  prompted?: Dict,
): Templar {
  const viewpoint = {
    run,
    store,
    options,
    playbookDir: play.directory,
    play: { contents: play, prompted },
    context: play.context,
  };
  return new VariableScope(viewpoint).templar;
}

function isLinear(play: Play, strategy: Value): boolean {
  const name = pyStr(strategy).replace(/^ansible\.builtin\./, '');
  if (STRATEGIES.has(name)) return name === 'linear';
  const fix = `Use one of ${[...STRATEGIES].join(', ')}.`;
  throw new InputError(`The strategy '${name}' is not supported`, { position: play.position, fix });
}

/** Runs a play, batch by batch. Tells whether the playbook may go on. */
export async function runPlay(execution: Execution, store: HostStore, play: Play): Promise<boolean> {
  const { run, options } = execution;
  const prompted = await promptVariables(run, play, playTemplar(execution, store, play));
  const templar = playTemplar(execution, store, play, prompted);
  const setting = (value: Value | undefined): Value => playSetting(run, templar, value);
  const percentage = setting(play.maxFailPercentage);
  const started: StartedPlay = {
    execution,
    play,
    store,
    prompted,
    name: pyStr(templar.resolveLeniently(play.name)),
    hosts: playHosts(run, play, templar, options.limit),
    isLinear: isLinear(play, setting(play.strategy) ?? run.config.strategy),
    forcesHandlers:
      parseBoolean(setting(play.forceHandlers) ?? options.forceHandlers ?? run.config.forceHandlers) ?? false,
    maxFailPercentage: percentage === null ? undefined : Number.parseFloat(pyStr(percentage)),
  };
  const gathers = parseBoolean(setting(play.gatherFacts));
  const batches = serialBatches(play, setting(play.serial), started.hosts);
  for (const hosts of batches.length > 0 ? batches : [[]]) {
    const batch = new Batch(started, hosts);
    const isLost = (host: string): boolean => execution.failed.has(host) || execution.unreachable.has(host);
    const entering = hosts.filter((host) => !isLost(host));
    run.emit({ type: 'play-start', play: started.name, hosts });
    const groups = started.isLinear ? [entering] : entering.map((host) => [host]);
    await allEnded(
      groups.map((group) => runSections({ batch, hosts: group, isRescuable: false, hasAlways: false }, gathers)),
    );
    run.emit({ type: 'play-end', play: started.name });
    if (batch.isAborted) run.emit({ type: 'no-hosts-left', play: started.name });
    if (batch.isAborted || execution.isHalted) return false;
    if (entering.length > 0 && entering.every(isLost) && !batch.endsPlay) return false;
    if (batch.endsPlay) break;
  }
  return true;
}

async function runSections(flow: Flow, gathers: boolean | undefined): Promise<void> {
  const { batch } = flow;
  const { play, store } = batch.started;
  const { gathering } = batch.execution.run.config;
  if ((gathers ?? gathering !== 'explicit') && hasSelectedTags(batch, play.gatherTask)) {
    const hosts = flow.hosts.filter((host) => gathering !== 'smart' || !store.hasGathered(host));
    if (hosts.length > 0) await runTask({ ...flow, hosts }, play.gatherTask);
  }
  for (const section of play.sections) {
    const entering = { ...flow, hosts: batch.active(flow.hosts) };
    await runSteps(entering, section);
    await flushHandlers(entering);
  }
}
