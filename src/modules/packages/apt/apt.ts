import { defineModule, type Inspection, type ModuleContext } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import type { Host } from '../../../transport/host.js';
import type { PlainRecord } from '../../../values/plain.js';
import { isUrl } from '../../support/download.js';
import { checked, probe, readTool, requireTool, words } from '../../support/system-tools.js';
import { runWhenUnlocked } from '../package-lock.js';
import { aptArguments, type AptArguments } from './apt-arguments.js';
import { CACHE_TIME, updateCache } from './apt-cache.js';
import { commit, simulate, type Transaction } from './apt-get.js';
import { planTransaction, type AptTask } from './apt-plan.js';
import { DPKG_STATUS, parseDpkgStatus, type DpkgStatus } from './dpkg-status.js';

interface AptState {
  readonly status: DpkgStatus;
  readonly cacheTime: number;
  readonly isCacheDue: boolean;
  /** Packages that the task names, but that `autoremove` may take because they came as dependencies. */
  readonly unclaimed: readonly string[];
}

async function readState(args: AptArguments, { host }: ModuleContext): Promise<AptState> {
  const answers = await probe(host, {
    status: DPKG_STATUS,
    times: sh`${CACHE_TIME}; date +%s`,
    automatic: sh`awk '$1 == "Package:" { name = $2 } /^Auto-Installed: 1/ { print name }' /var/lib/apt/extended_states`,
  });
  const status = parseDpkgStatus(checked(requireTool('dpkg', answers.status)).stdout);
  const [cacheTime = 0, now = 0] = words(answers.times.stdout).map(Number);
  const wantsUpdate = args.update_cache === true || args.cache_valid_time > 0;
  const automatic = new Set(words(answers.automatic.stdout));
  const named = args.state === 'absent' || args.state === 'build-dep' ? [] : (args.name ?? []);
  return {
    status,
    cacheTime,
    isCacheDue: wantsUpdate && now - cacheTime >= args.cache_valid_time,
    unclaimed: named
      .map((spec) => spec.split(/[>=]/)[0]!)
      .filter((name) => automatic.has(name) && status.packages.get(name)?.isInstalled),
  };
}

/** A refreshed or cleaned cache counts as a change only when the task asks for nothing else. */
function isOnlyAboutCache({ name = [], deb, upgrade = 'no', autoremove, autoclean }: AptArguments): boolean {
  return name.length === 0 && deb === undefined && upgrade === 'no' && !autoremove && !autoclean;
}

function cacheResult(args: AptArguments, wasUpdated: boolean, time: number): PlainRecord {
  const changed = isOnlyAboutCache(args) && (wasUpdated || args.clean);
  if (args.deb !== undefined) return { changed, stdout: '', stderr: '' };
  const isReported = isOnlyAboutCache(args) || (args.state !== 'absent' && args.name?.some((name) => name !== '*'));
  return isReported ? { changed, cache_updated: wasUpdated, cache_update_time: time } : { changed };
}

async function converge(
  host: Host,
  args: AptTask,
  state: AptState,
  planned: Transaction | undefined,
  context: ModuleContext,
): Promise<PlainRecord> {
  let { cacheTime } = state;
  if (args.clean) await commit(host, args, { verb: 'clean' }, context);
  if (state.isCacheDue) {
    await updateCache(host, args, context);
    cacheTime = Number((await readTool(host, CACHE_TIME)).stdout);
  }
  const transaction = state.isCacheDue ? await planTransaction(args, state.status, context) : planned;
  if (state.unclaimed.length > 0) {
    checked(await runWhenUnlocked(host, sh`apt-mark manual ${state.unclaimed}`, args.lock_timeout, context));
  }
  const outcome = transaction && (await commit(host, args, transaction, context));
  return { ...cacheResult(args, cacheTime !== state.cacheTime, cacheTime), ...outcome };
}

async function inspectTask(args: AptTask, context: ModuleContext): Promise<Inspection> {
  const state = await readState(args, context);
  const result = cacheResult(args, state.isCacheDue, state.cacheTime);
  // What is on offer is known only after the update.
  const mustWait = state.isCacheDue && !context.checkMode;
  const planned = mustWait ? undefined : await planTransaction(args, state.status, context);
  if (context.checkMode)
    return { result: { ...result, ...(planned && (await simulate(context.host, args, planned))) } };
  if (!planned && !state.isCacheDue && !args.clean && state.unclaimed.length === 0) return { result };
  return { result, apply: (host) => converge(host, args, state, planned, context) };
}

export const aptModule = defineModule({
  name: 'ansible.builtin.apt',
  summary: 'Installs, upgrades and removes packages with apt-get.',
  arguments: aptArguments,
  mutuallyExclusive: [['deb', 'name', 'upgrade']],
  async inspect(args, context) {
    if (args.deb === undefined || !isUrl(args.deb)) return inspectTask(args, context);
    const { openOrFail, withDownload } = await import('../../support/http/fetch-url.js');
    const response = await openOrFail(context.host, { url: args.deb, signal: context.signal });
    return withDownload(response, { algorithms: [], checkMode: context.checkMode }, ({ content }) =>
      inspectTask({ ...args, archive: content }, context),
    );
  },
});
