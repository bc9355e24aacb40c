import { finding, type Finding } from '../core/findings.js';
import type { EventSink, HostCounts } from '../engine/events.js';
import { failureFindings } from '../operations/failure-findings.js';
import { TaskLog } from '../operations/cluster-playbook.js';
import { openRun } from '../operations/open-run.js';
import { call, type OptionTypes } from './call.js';
import { engineModules } from './extensions.js';
import { COMMON_OPTIONS, required, runOptionsOf } from './run-options.js';
import type { PlaybookOptions, PlaybookResult, Result } from './types.js';

const PLAYBOOK_OPTIONS: OptionTypes<PlaybookOptions> = {
  ...COMMON_OPTIONS,
  playbook: ['string', 'array'],
  tags: ['array'],
  skipTags: ['array'],
  limit: ['string'],
  become: ['boolean'],
  checkMode: ['boolean'],
  diff: ['boolean'],
  modules: ['object'],
};

/** A failure that a `rescue` has made up for is no finding. */
function unrescued(failures: readonly Finding[], counts: ReadonlyMap<string, HostCounts>): Finding[] {
  const lost = [...counts].flatMap(([host, { failed, unreachable }]) =>
    failed + unreachable > 0 ? failures.filter(({ hosts }) => hosts.includes(host)).slice(-(failed + unreachable)) : [],
  );
  if (lost.length + failures.length > 0) return [...new Set(lost.length > 0 ? lost : failures)];
  return [finding({ code: 'task-failed', message: 'the playbook failed', fix: 'Look at its events.' })];
}

/** Runs Ansible playbooks, as `tsprov playbook` does. */
export function runPlaybook(options: PlaybookOptions): Promise<PlaybookResult> {
  const nothing: Omit<PlaybookResult, keyof Result> = { changed: 0, hosts: {} };
  return call(options, PLAYBOOK_OPTIONS, nothing, async (given, context) => {
    const { tags, skipTags, limit, checkMode, diff: diffMode, become } = given;
    const playbooks = required('playbook', given.playbook);
    const log = new TaskLog();
    const emit: EventSink = (event) => {
      log.record(event);
      context.emit(event);
    };
    const { run } = await openRun(await runOptionsOf(given, { ...context, emit }, { become }));
    try {
      const selection = { tags: tags?.length ? tags : undefined, skipTags, limit };
      const modules = engineModules(given.modules);
      const { exitCode, counts } = await run.runPlaybooks(playbooks, { ...selection, checkMode, diffMode, modules });
      context.signal.throwIfAborted();
      const findings = exitCode === 0 ? [] : unrescued(log.failures, counts);
      return { ok: exitCode === 0, findings, changed: log.changed, hosts: Object.fromEntries(counts) };
    } catch (error) {
      return { ok: false, findings: failureFindings(error, context.signal), changed: log.changed, hosts: {} };
    } finally {
      await run.close();
    }
  });
}
