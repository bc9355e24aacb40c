// How each of the three tools is started.
import { join } from 'node:path';
import { packageFile } from '../../../src/core/package-files.js';
import { mitogenSettings } from '../../support/mitogen.js';
import { CLI, timed, type Timed } from '../measure.js';
import { ansibleSettings } from '../peers.js';
import type { Tool } from './table.js';

/** The same work in each tool's words. */
export interface Work {
  readonly 'command line': readonly string[];
  readonly API?: readonly [call: string, options: object];
  /** A program of Ansible's, and its arguments. */
  readonly peer?: readonly string[];
}

/** Undefined if the tool is missing, or cannot do the work. */
export async function runWork(work: Work, tool: Tool, cwd: string): Promise<Timed | undefined> {
  const options = { cwd };
  if (tool === 'command line') return timed(process.execPath, [CLI, ...work[tool]], options);
  if (tool === 'API') {
    const program = packageFile('test/bench/width/api-call.js');
    return work.API && timed(process.execPath, [program, work.API[0], JSON.stringify(work.API[1])], options);
  }
  const ansible = process.env.TSPROV_ANSIBLE;
  if (!ansible || !work.peer) return undefined;
  const env = { ...ansibleSettings(cwd, 5), ...mitogenSettings(), PYTHONUNBUFFERED: '1' };
  // Each of tsprov's runs logs in too, and no connection may outlast its relay.
  const ANSIBLE_SSH_ARGS = '-o ControlMaster=auto -o ControlPersist=2s';
  return timed(join(ansible, work.peer[0]!), work.peer.slice(1), { ...options, env: { ...env, ANSIBLE_SSH_ARGS } });
}
