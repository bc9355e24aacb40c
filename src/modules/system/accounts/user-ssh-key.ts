import { sh, type Command } from '../../../transport/command.js';
import type { Host } from '../../../transport/host.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import type { PlainRecord } from '../../../values/plain.js';
import { flag, runSteps } from '../../support/system-tools.js';
import { lookUp, ownership } from './database.js';
import type { UserArguments } from './user-arguments.js';

/** Sets `$home` on the host, to the wanted home or else the account's. */
export function findHome({ name, home }: UserArguments): Command {
  if (home !== undefined) return sh`home=${home}`;
  return sh`home=$(${lookUp('passwd', name)} | name=${name} awk -F: '$1 == ENVIRON["name"] { print $6 }')`;
}

function findKey(args: UserArguments): Command {
  const file = args.ssh_key_file ?? `.ssh/id_${args.ssh_key_type}`;
  return file.startsWith('/') ? sh`key=${file}` : sh`${findHome(args)}; key="$home"/${file}`;
}

/** Prints the key's path, fingerprint and public half, or fails if there is no key. */
export function describeKey(args: UserArguments): Command {
  return sh`${findKey(args)}; [ -e "$key" ] || exit; echo "$key"; ssh-keygen -l -f "$key" 2>&1; cat "$key.pub"; true`;
}

export function keyResult(description: string): PlainRecord {
  const [file, fingerprint, publicKey] = nonEmptyLines(description);
  return { ssh_key_file: file, ssh_fingerprint: fingerprint, ssh_public_key: publicKey ?? null };
}

export async function generateKey(host: Host, args: UserArguments): Promise<PlainRecord> {
  const passphrase = args.ssh_key_passphrase ?? '';
  const comment = args.ssh_key_comment ?? sh`"ansible-generated on $(uname -n)"`;
  const options = sh`-t ${args.ssh_key_type} ${flag('-b', args.ssh_key_bits || undefined)} -C ${comment}`;
  const steps = [
    sh`${findKey(args)}; folder=\${key%/*}`,
    sh`[ -d "$folder" ] || { mkdir -m 700 "$folder" && chown -- ${ownership(args.name)} "$folder"; }`,
    sh`rm -f "$key" "$key.pub"`,
    // With no terminal, ssh-keygen reads the passphrase from its input, which keeps it out of the process list.
    sh`prompts=$(SSH_ASKPASS_REQUIRE=never setsid -w ssh-keygen -q ${options} -f "$key" 2>&1) || ! echo "$prompts" >&2`,
    sh`chown -- ${ownership(args.name)} "$key" "$key.pub"`,
    describeKey(args),
  ];
  return keyResult((await runSteps(host, steps, { stdin: `${passphrase}\n${passphrase}\n` })).stdout);
}
