import type { ArgumentSpecs } from '../../engine/argument-spec.js';
import { Command, quote, script, sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { hostPath } from './host-path.js';

export const guardArguments = {
  chdir: { type: 'path' },
  creates: { type: 'path' },
  removes: { type: 'path' },
} as const satisfies ArgumentSpecs;

export interface Guards {
  readonly chdir?: string | undefined;
  readonly creates?: string | undefined;
  readonly removes?: string | undefined;
}

export interface BlockingGuard {
  readonly path: string;
  readonly finding: 'exists' | 'does not exist';
}

/** The `creates` or `removes` pattern that says the work is not to be done, if either does. */
export async function blockingGuard(host: HostReader, guards: Guards): Promise<BlockingGuard | undefined> {
  const { chdir, creates, removes } = guards;
  if (!creates && !removes) return undefined;
  const { stdout } = await host.read(
    script([
      chdir ? sh`cd -- ${hostPath(chdir)} || exit` : undefined,
      sh`matches() { for path; do if [ -e "$path" ] || [ -L "$path" ]; then return 0; fi; done; return 1; }`,
      creates ? sh`if matches ${globWord(creates)}; then printf +%s ${hostPath(creates)}; exit; fi` : undefined,
      removes ? sh`matches ${globWord(removes)} || printf %s - ${hostPath(removes)}` : undefined,
    ]),
  );
  return stdout ? { path: stdout.slice(1), finding: stdout.startsWith('+') ? 'exists' : 'does not exist' } : undefined;
}

/** A shell word in which only `*`, `?` and `[...]` keep their meaning, beside what `hostPath` expands. */
function globWord(pattern: string): Command {
  const pieces = pattern.split(/([*?]|\[[^\]]+\])/).map((piece, index) => {
    if (index % 2 === 1) return piece.replace(/[^\w*?[\]!-]/gu, quote);
    return piece && (index > 0 && piece.startsWith('~') ? quote(piece) : hostPath(piece).text);
  });
  return new Command(pieces.join(''));
}
