import { messageOf } from '../../core/errors.js';
import { quote } from '../command.js';
import { Fault } from '../errors.js';
import type { SshConfig } from './config.js';
import { describeHop, type Hop } from './hop.js';
import { fingerprint, keyType, KnownHostsFile, type KnownKey } from './known-hosts.js';

/** `changed` is accepted only with checking off, and such a server is told no password. */
export type KeyVerdict = 'trusted' | 'changed';

/** Decides on host keys, by the known_hosts files and StrictHostKeyChecking. */
export class HostKeys {
  private readonly files = new Map<string, KnownHostsFile>();

  known(config: SshConfig, name = lookupName(config)): KnownKey[] {
    const paths = [...config.files('userknownhostsfile'), ...config.files('globalknownhostsfile')];
    return paths.flatMap((path) => {
      try {
        return this.file(path).find(name);
      } catch (error) {
        throw new Fault('ssh-config-invalid', `cannot read ${path}: ${messageOf(error)}`, 'Make that file readable.');
      }
    });
  }

  /** Records a key that is new. Throws a Fault for one that must not be trusted. */
  verify(hop: Hop, key: Buffer): KeyVerdict {
    const { config } = hop;
    const known = this.known(config);
    const revoked = known.find((entry) => entry.marker === '@revoked' && entry.key.equals(key));
    if (revoked) {
      const message = `the host key of ${describeHop(hop)} is revoked in ${revoked.file}:${revoked.line}`;
      throw new Fault('ssh-host-key-mismatch', message, 'Give the host a new key.', [fingerprint(key)]);
    }
    const trusted = known.filter(({ marker }) => marker === undefined);
    // ssh also accepts a key that is known for the same address on port 22.
    const candidates = trusted.length > 0 ? trusted : this.known(config, config.hostname.toLowerCase());
    if (candidates.some((entry) => entry.marker === undefined && entry.key.equals(key))) return 'trusted';

    const offered = `${keyType(key)} ${fingerprint(key)}`;
    const checking = config.get('stricthostkeychecking');
    if (trusted.length === 0) {
      if (checking === 'true') throw unknownKey(hop, [`the server offers ${offered}`]);
      this.record(hop, key, offered);
      return 'trusted';
    }
    const fault = this.changedKey(hop, offered);
    if (checking !== 'false') throw fault;
    hop.emit({ type: 'warning', message: `${fault.message}; going on, because host key checking is off` });
    return 'changed';
  }

  changedKey(hop: Hop, offered: string): Fault {
    const known = this.known(hop.config).filter(({ marker }) => marker === undefined);
    const was = known.map(({ type, key }) => `${type} ${fingerprint(key)}`);
    const forget = `ssh-keygen -f ${quote(known[0]?.file ?? 'known_hosts')} -R ${quote(lookupName(hop.config))}`;
    return new Fault(
      'ssh-host-key-mismatch',
      `the host key of ${describeHop(hop)} has changed from ${was.join(' or ')} to ${offered}`,
      `If the host was rebuilt, run: ${forget}. If not, someone may be intercepting the connection.`,
      [...known.map(({ file, line }, index) => `${file}:${line} has ${was[index]}`), `the server offers ${offered}`],
    );
  }

  private record(hop: Hop, key: Buffer, offered: string): void {
    const { config, emit } = hop;
    const [path] = config.files('userknownhostsfile');
    if (path === undefined || path === '/dev/null') return;
    try {
      this.file(path).record(lookupName(config), key, config.isOn('hashknownhosts'));
      if (config.get('stricthostkeychecking') === 'false') return;
      emit({ type: 'notice', message: `New host key of ${describeHop(hop)}, ${offered}, recorded in ${path}` });
    } catch (error) {
      const message = `New host key of ${describeHop(hop)}, ${offered}, could not be recorded: ${messageOf(error)}`;
      emit({ type: 'warning', message });
    }
  }

  private file(path: string): KnownHostsFile {
    let file = this.files.get(path);
    if (!file) this.files.set(path, (file = new KnownHostsFile(path)));
    return file;
  }
}

export function unknownKey(hop: Hop, evidence: readonly string[]): Fault {
  return new Fault(
    'ssh-host-key-unknown',
    `the host key of ${describeHop(hop)} is not known, and StrictHostKeyChecking is on`,
    `Check the key and add it to ${hop.config.files('userknownhostsfile')[0] ?? 'known_hosts'}.`,
    evidence,
  );
}

function lookupName(config: SshConfig): string {
  const { hostname, port } = config;
  return (config.get('hostkeyalias') ?? (port === 22 ? hostname : `[${hostname}]:${port}`)).toLowerCase();
}
