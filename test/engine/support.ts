import { join } from 'node:path';
import { loadAnsibleConfig } from '../../src/core/ansible-config.js';
import type { RunEvent } from '../../src/engine/events.js';
import type { PlaybookOptions } from '../../src/engine/run.js';
import { openRun, type RunOptions } from '../../src/operations/open-run.js';
import { toJson } from '../../src/values/plain.js';
import { isDict } from '../../src/values/value.js';
import { scratchFiles } from '../support/scratch-files.js';

export interface Extras extends PlaybookOptions, Pick<RunOptions, 'signal' | 'emit' | 'ask'> {
  readonly files?: Record<string, string>;
}

/** Runs a playbook in this process, on the local hosts h1 and h2. */
export async function play(playbook: string, { files, signal, emit, ask, ...options }: Extras = {}) {
  const folder = scratchFiles({ 'ansible.cfg': '', 'site.yml': playbook, ...files });
  const config = loadAnsibleConfig({ cwd: folder, env: { ANSIBLE_TRANSPORT: 'local', ANSIBLE_GATHERING: 'explicit' } });
  const events: RunEvent[] = [];
  const keep = (event: RunEvent) => {
    events.push(event);
    emit?.(event);
  };
  const { run } = await openRun({ inventory: ['h1,h2'], config, signal, ask, emit: keep });
  try {
    const { exitCode } = await run.runPlaybooks([join(folder, 'site.yml')], options);
    const reports = events.filter((event) => event.type === 'task-result');
    return {
      exitCode,
      events,
      /** `task name: status`, in the order in which the tasks ended. */
      statuses: reports.map(({ task, status }) => `${task.name}: ${status}`),
      messageOf: (name: string) => toJson(reports.find(({ task }) => task.name === name)!.result.get('msg') ?? null),
      everything: JSON.stringify(events, (_key, value) =>
        isDict(value) ? [...value] : typeof value === 'bigint' ? Number(value) : value,
      ),
    };
  } finally {
    await run.close();
  }
}
