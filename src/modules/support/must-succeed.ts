import { ModuleFailure } from '../../engine/module.js';
import type { CommandResult } from '../../transport/host.js';

/** Fails the task unless the command exited with 0. `action` completes "failed to ...". */
export function mustSucceed(result: CommandResult, action?: string): CommandResult {
  if (result.exitCode === 0) return result;
  const cause = result.stderr.trim() || result.stdout.trim() || `exit code ${result.exitCode}`;
  throw new ModuleFailure(action ? `failed to ${action}: ${cause}` : cause, {
    rc: result.exitCode,
    stdout: result.stdout,
    stderr: result.stderr,
  });
}
