import { ModuleFailure } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import type { ToolOutput } from '../../../transport/probe.js';
import { requireTool } from '../../support/system-tools.js';

const NOTHING_FOUND = 2;

/** What a device holds. All fields are undefined on a blank one. */
export interface Signatures {
  readonly type: string | undefined;
  readonly uuid: string | undefined;
  readonly partitionTable: string | undefined;
}

/** blkid answers for a device that it cannot read as for a blank one, so the device is read first. */
export function signatureQuestion(device: string): Command {
  return sh`head -c 512 -- ${device} >/dev/null || exit 1; blkid -p -o export -- ${device}`;
}

/** Fails unless the answer is certain: a doubt must not lead to a new file system. */
export function signaturesIn(device: string, output: ToolOutput): Signatures {
  const { exitCode, stdout, stderr } = requireTool('blkid', output);
  if (exitCode !== 0 && (exitCode !== NOTHING_FOUND || stderr !== ''))
    throw new ModuleFailure(`Cannot tell what ${device} holds: ${stderr.trim() || `blkid exited with ${exitCode}`}`);
  const field = (name: string): string | undefined => new RegExp(`^${name}=(.*)$`, 'm').exec(stdout)?.[1];
  return { type: field('TYPE'), uuid: field('UUID'), partitionTable: field('PTTYPE') };
}

export function describeContent({ type, partitionTable }: Signatures): string | undefined {
  return type ?? (partitionTable && `a ${partitionTable} partition table`);
}
