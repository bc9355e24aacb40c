import { existsSync } from 'node:fs';
import { dialFailureIn, Fault, lastLines } from '../errors.js';
import { agentSocket, identityFiles } from './credentials.js';
import {
  authenticationFailed,
  DroppedEarly,
  handshakeFailed,
  tooManyOffers,
  turnedAway,
  unreachable,
  type Hop,
} from './hop.js';
import { unknownKey, type HostKeys } from './host-keys.js';

/** Names the cause from what the system's ssh printed when it could not log in. */
export function systemSshFailure(hop: Hop, hostKeys: HostKeys, said: string): Error {
  const evidence = lastLines(said);
  const denied = /^(\S+)@(\S+): Permission denied/m.exec(said);
  const { config, password } = hop;
  if (denied && denied[2] !== config.hostname && denied[2] !== config.get('hostkeyalias')) {
    const message = `permission denied for ${denied[1]} on the jump host ${denied[2]}`;
    return new Fault('ssh-auth-failed', message, 'Give its User and IdentityFile in ssh_config.', evidence);
  }
  if (denied || said.includes('Too many authentication failures')) {
    const files = [...identityFiles(config), ...config.files('certificatefile')].filter((path) => existsSync(path));
    const agent = agentSocket(config) && !config.isOn('identitiesonly') ? ["the agent's keys"] : [];
    const tried = [...files, ...agent, ...(password === undefined ? [] : ['a password'])];
    return (denied ? authenticationFailed : tooManyOffers)(hop, tried, evidence);
  }
  if (said.includes('IDENTIFICATION HAS CHANGED')) {
    return hostKeys.changedKey(hop, /SHA256:[\w+/]+/.exec(said)?.[0] ?? 'another');
  }
  if (said.includes('Host key verification failed')) return unknownKey(hop, evidence);
  const reason = dialFailureIn(said);
  if (reason) {
    const { code, message, fix } = unreachable(hop, reason);
    return new Fault(code, message, fix, evidence);
  }
  if (/(kex|ssh)_exchange_identification/.test(said)) return new DroppedEarly(evidence[0]!);
  const banner = evidence.slice(0, -1).filter((line) => !line.includes('Permanently added'));
  if (banner.length > 0 && /^Connection (closed|reset) by/.test(evidence.at(-1)!)) return turnedAway(hop, banner);
  return handshakeFailed(hop, evidence.at(-1) ?? 'ssh gave no reason', evidence);
}
