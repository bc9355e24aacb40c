import { FindingsError, InputError, messageOf, findingsOf } from '../core/errors.js';
import { finding, type Finding } from '../core/findings.js';

/** Why a run ended early. Even a defect of tsprov ends in an outcome, so that `--json` always prints its object. */
export function failureFindings(error: unknown, signal?: AbortSignal): readonly Finding[] {
  if (signal?.aborted) return [interrupted()];
  if (error instanceof FindingsError || error instanceof InputError) return findingsOf(error);
  const evidence = process.env.TSPROV_DEBUG && error instanceof Error ? error.stack?.split('\n') : [];
  const fix = 'Run the same command again. If it recurs, set TSPROV_DEBUG=1 and report the output.';
  return [finding({ code: 'internal-error', message: messageOf(error), evidence: evidence ?? [], fix })];
}

function interrupted(): Finding {
  return finding({ code: 'interrupted', message: 'the run was stopped', fix: 'Run the same command again to finish.' });
}
