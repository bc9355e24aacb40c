import type { Arguments } from '../../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import { checked, flag, readTool, requireTool, runSteps } from '../../support/system-tools.js';
import { readKey } from './key-source.js';
import { normalKeyId, publicKeys } from './openpgp.js';

const aptKeyArguments = {
  id: { type: 'str' },
  url: { type: 'str' },
  data: { type: 'str' },
  file: { type: 'path' },
  keyserver: { type: 'str' },
  keyring: { type: 'path' },
  validate_certs: { type: 'bool', default: true },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
} as const;

type AptKeyArguments = Arguments<typeof aptKeyArguments>;

function aptKey({ keyring }: AptKeyArguments, ...words: string[]): Command {
  return sh`APT_KEY_DONT_WARN_ON_DANGEROUS_USAGE=1 apt-key ${flag('--keyring', keyring)} ${words}`;
}

/** The long IDs of the keys and subkeys that have not expired, from gpg's colon listing. */
function keyIds(listing: string): string[] {
  return Array.from(listing.matchAll(/^[ps]ub:[^e:]?:\d*:\d*:(\w+):/gm), (match) => match[1]!);
}

async function keyData(args: AptKeyArguments, context: ModuleContext): Promise<Buffer | undefined> {
  if (args.data) return Buffer.from(args.data);
  const source = args.url ?? args.file;
  return source === undefined ? undefined : readKey(context, source, args.validate_certs);
}

function changeCommand(args: AptKeyArguments, id: string, data: Buffer | undefined): Command {
  if (args.state === 'absent') return aptKey(args, 'del', id);
  if (args.keyserver) return aptKey(args, 'adv', '--no-tty', '--keyserver', args.keyserver, '--recv', id);
  if (!data) throw new ModuleFailure('No key to add: give one of url, file, data and keyserver');
  return aptKey(args, 'add', '-');
}

export const aptKeyModule = defineModule({
  name: 'ansible.builtin.apt_key',
  summary: "Adds or removes a key in apt's keyring, with apt-key.",
  arguments: aptKeyArguments,
  mutuallyExclusive: [['data', 'file', 'keyserver', 'url']],
  async inspect(args, context) {
    const given = args.id ? undefined : await keyData(args, context);
    const id = given
      ? publicKeys(given, args.url ?? args.file ?? 'data')[0].fingerprint.slice(-16)
      : normalKeyId(args.id ?? '');
    if (id === '')
      throw new ModuleFailure(
        args.keyserver ? 'Missing key_id, required with keyserver.' : 'Give the id of the key, or the key',
      );
    if (!/^([\dA-F]{8}|[\dA-F]{16,})$/.test(id)) throw new ModuleFailure('Invalid key_id', { id: args.id });

    const list = aptKey(args, 'adv', '--list-public-keys', '--with-colons');
    const isIn = (ids: readonly string[]): boolean => ids.some((known) => known.endsWith(id.slice(-16)));
    const isWanted = args.state === 'present';
    const before = keyIds(
      checked(requireTool('apt-key', await readTool(context.host, list)), 'Unable to list public keys: ').stdout,
    );
    const result = { id: args.id ?? id, key_id: id, fp: id.slice(-16), short_id: id.slice(-8), before };
    if (isIn(before) === isWanted) return { result };
    const data = given ?? (isWanted ? await keyData(args, context) : undefined);
    const change = changeCommand(args, id, data);
    return {
      result,
      async apply(host) {
        const after = keyIds((await runSteps(host, [change, list], { stdin: data ?? '' })).stdout);
        if (isIn(after) === isWanted) return { after };
        const outcome = isWanted
          ? 'add the key: check that the id is right and the key has not expired'
          : 'remove the key: give the id of the primary key';
        throw new ModuleFailure(`apt-key did not return an error, but failed to ${outcome}`, { ...result, after });
      },
    };
  },
});
