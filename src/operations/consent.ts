import { FindingsError } from '../core/errors.js';
import { finding } from '../core/findings.js';
import type { RunOptions } from './open-run.js';

/** Throws unless the user agrees. Each loss completes "this will ...". */
export async function requireConsent({ confirm }: RunOptions, losses: readonly string[]): Promise<void> {
  if (losses.length === 0 || (await confirm?.(losses))) return;
  throw new FindingsError([
    finding({
      code: 'confirmation-required',
      message: `nothing was changed, as ${confirm ? 'the answer was not yes' : 'there is no terminal to ask at'}`,
      evidence: losses.map((loss) => `this would ${loss}`),
      fix: 'If that is what you want, run the same command with --yes.',
    }),
  ]);
}
