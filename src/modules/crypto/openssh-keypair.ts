import { createHash } from 'node:crypto';
import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type Inspection } from '../../engine/module.js';
import { script, sh, type Command } from '../../transport/command.js';
import type { Host, HostReader } from '../../transport/host.js';
import type { PlainRecord } from '../../values/plain.js';
import { byRunning, combine } from '../support/combine.js';
import { hostPath, operand } from '../support/host-path.js';
import type { PathState } from '../support/read-path.js';
import { scratchFolder } from '../support/scratch.js';
import { checked, flag, readTool, requireTool, runTool } from '../support/system-tools.js';
import { convergePemFile, keyFileArguments, readPemFiles, textOf } from './pem-files.js';
import { needsNewKey, REGENERATE, type KeyState } from './regeneration.js';

const keypairArguments = {
  ...keyFileArguments,
  type: { type: 'str', default: 'rsa', choices: ['rsa', 'dsa', 'ecdsa', 'ed25519'] },
  size: { type: 'int' },
  comment: { type: 'str' },
  passphrase: { type: 'str', secret: true },
  private_key_format: { type: 'str', default: 'auto', choices: ['auto', 'pkcs1', 'pkcs8', 'ssh'] },
  backend: { type: 'str', default: 'auto', choices: ['auto', 'cryptography', 'opensshbin'] },
  regenerate: { type: 'str', default: 'partial_idempotence', choices: REGENERATE },
} as const;

type KeypairArguments = Arguments<typeof keypairArguments>;

const FORMATS = {
  ssh: { flags: [], header: /BEGIN OPENSSH/ },
  pkcs1: { flags: ['-m', 'PEM'], header: /BEGIN (RSA|DSA|EC) / },
  pkcs8: { flags: ['-m', 'PKCS8'], header: /BEGIN (ENCRYPTED )?PRIVATE/ },
  auto: { flags: [], header: /^/ },
};

const UNREADABLE = 3;

interface PublicKey {
  /** `ssh-rsa AAAA...` */
  readonly key: string;
  readonly comment: string;
}

interface Pair extends PublicKey {
  readonly type: string;
  readonly size: number;
}

function sizeOf({ type, size }: KeypairArguments): number {
  if (type === 'ed25519') return 256;
  const bits = size ?? { rsa: 4096, dsa: 1024, ecdsa: 256 }[type];
  if (type === 'rsa' ? bits >= 1024 : (type === 'dsa' ? [1024] : [256, 384, 521]).includes(bits)) return bits;
  throw new ModuleFailure(
    `A key of type ${type} cannot have ${bits} bits: rsa has 1024 or more, dsa 1024, and ecdsa 256, 384 or 521`,
  );
}

function parsePublicKey(line: string): PublicKey {
  const [, type, data, comment = ''] = /^\s*(\S+)\s+(\S+)[ \t]*(.*)/.exec(line) ?? [];
  return { key: `${type} ${data}`, comment };
}

/** With no terminal, ssh-keygen reads a passphrase from its input, which keeps it out of the process list. */
function keygen({ passphrase }: KeypairArguments, emptyFlag: string): Command {
  return passphrase ? sh`SSH_ASKPASS_REQUIRE=never setsid -w ssh-keygen` : sh`ssh-keygen ${emptyFlag} ''`;
}

/** Undefined if the key does not open with exactly this passphrase. */
async function readPair(host: HostReader, file: PathState, args: KeypairArguments): Promise<Pair | undefined> {
  // ssh-keygen refuses a key that others may read.
  const isShared = (file.targetStatus!.mode & 0o077) !== 0;
  const command = script([
    sh`key=${operand(file.path)}; command -v ssh-keygen >/dev/null || exit 127`,
    args.passphrase ? sh`command -v setsid >/dev/null || { echo 'a passphrase needs setsid' >&2; exit 1; }` : undefined,
    isShared ? sh`${scratchFolder()}\numask 077; cat "$key" >"$scratch/key" || exit; key=$scratch/key` : undefined,
    args.passphrase ? sh`! ssh-keygen -y -P '' -f "$key" >/dev/null </dev/null || exit ${UNREADABLE}` : undefined,
    sh`line=$(${keygen(args, '-P')} -y -f "$key") || exit ${UNREADABLE}`,
    sh`printf '%s\\n' "$line"; printf '%s\\n' "$line" | ssh-keygen -l -f -`,
  ]);
  const output = await readTool(host, command, { stdin: `${args.passphrase ?? ''}\n` });
  if (output.exitCode === UNREADABLE) return undefined;
  const [line = '', summary = ''] = checked(requireTool('ssh-keygen', output)).stdout.split('\n');
  return {
    ...parsePublicKey(line),
    size: parseInt(summary),
    type: /\((\S+)\)$/.exec(summary)?.[1]?.toLowerCase() ?? '',
  };
}

async function generate(host: Host, args: KeypairArguments): Promise<{ pair: Pair; secret: string }> {
  const [type, size] = [args.type, sizeOf(args)];
  const options = [
    '-t',
    type,
    ...flag('-b', type !== 'ed25519' && size),
    '-C',
    args.comment ?? '',
    ...FORMATS[args.private_key_format].flags,
  ];
  const command = sh`${scratchFolder()}
${keygen(args, '-N')} -q ${options} -f "$scratch/key" >&2 && cat "$scratch/key.pub" "$scratch/key"`;
  const output = await runTool(host, command, { stdin: `${args.passphrase ?? ''}\n`.repeat(2) });
  const { stdout } = checked(
    requireTool('ssh-keygen', { ...output, ...(output.exitCode !== 0 && { stdout: '' }) }),
    'failed to make the key: ',
  );
  return { pair: { ...parsePublicKey(stdout), type, size }, secret: stdout.slice(stdout.indexOf('\n') + 1) };
}

const lineOf = ({ key, comment }: PublicKey): string => `${key} ${comment}`.trim();

function describe(pair: Pair): PlainRecord {
  const sum = createHash('sha256').update(pair.key.split(' ')[1]!, 'base64').digest('base64');
  return { comment: pair.comment, public_key: lineOf(pair), fingerprint: `SHA256:${sum.replace(/=+$/, '')}` };
}

export const opensshKeypairModule = defineModule({
  name: 'community.crypto.openssh_keypair',
  summary: 'Makes an SSH key and its public half.',
  arguments: keypairArguments,
  async inspect(args, { host }) {
    const { path, comment } = args;
    const blank = { type: args.type, size: sizeOf(args), filename: path, comment: '', public_key: '', fingerprint: '' };
    if (args.state === 'absent') {
      const [secret, published] = [hostPath(path), hostPath(`${path}.pub`)];
      const { exitCode } = await readTool(host, sh`[ -e ${secret} ] || [ -e ${published} ]`);
      return { ...byRunning(exitCode === 0 ? sh`rm -f -- ${secret} ${published}` : undefined), result: blank };
    }
    if (/[\r\n]/.test(`${comment}${args.passphrase}`))
      throw new ModuleFailure('comment and passphrase must each be one line');
    if (args.type === 'ed25519' && args.private_key_format.startsWith('pkcs'))
      throw new ModuleFailure('An ed25519 key has only the format ssh');
    const [file, publicFile] = (await readPemFiles(host, args, [`${path}.pub`])) as [PathState, PathState];
    const text = textOf(file);
    const pair = text === undefined ? undefined : await readPair(host, file, args);
    const fits =
      pair?.type === args.type && pair.size === blank.size && FORMATS[args.private_key_format].header.test(text!);
    const found: KeyState = text === undefined ? 'absent' : !pair ? 'unreadable' : fits ? 'fitting' : 'different';
    const listed = parsePublicKey(textOf(publicFile) ?? '');
    const kept = pair && { ...pair, comment: comment?.trim() ?? (listed.key === pair.key ? listed.comment : '') };
    const result = { ...blank, filename: file.path, ...(kept && describe(kept)) };

    const publish = (own: Pair, isWritten: boolean): Inspection =>
      convergePemFile(
        publicFile,
        args,
        isWritten ? undefined : () => ({ text: `${lineOf(own)}\n`, result: describe(own) }),
      );
    if (!needsNewKey(found, args))
      return combine(result, [
        convergePemFile(file, args, undefined),
        publish(kept!, lineOf(listed) === lineOf(kept!)),
      ]);
    return {
      result,
      async apply(writable) {
        const made = await generate(writable, args);
        const write = convergePemFile(file, { ...args, mode: args.mode ?? '0600' }, () => ({
          text: made.secret,
          result: {},
        }));
        return combine({}, [write, publish(made.pair, false)]).apply!(writable);
      },
    };
  },
});
