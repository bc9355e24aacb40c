import type { Duplex } from 'node:stream';
import { waitedMs, whenDue } from '../../core/wait-clock.js';
import type { SshConfig } from './config.js';

const KEEPALIVE_SECONDS = 15;

export function keepaliveSeconds(config: SshConfig): number {
  return Number(config.get('serveraliveinterval')) || KEEPALIVE_SECONDS;
}

/**
 * Calls `onSilence` when nothing at all has come for as long as ssh would wait. ssh2 counts only the answers to its
 * keepalives, which queue behind an upload, while the server keeps acknowledging that upload.
 */
export function watchForSilence(stream: Duplex, config: SshConfig, onSilence: () => void): void {
  const limitMs = 1000 * keepaliveSeconds(config) * (1 + (Number(config.get('serveralivecountmax')) || 3));
  let heardAt = waitedMs();
  const cancel = whenDue(() => heardAt + limitMs, onSilence, { holdsProcess: false });
  stream.on('data', () => (heardAt = waitedMs())).once('close', cancel);
}
