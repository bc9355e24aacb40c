import { FindingsError, InputError } from '../../core/errors.js';
import type { Finding } from '../../core/findings.js';
import { formatPosition } from '../../core/source.js';
import { UndefinedVariableError } from '../../template/errors.js';
import { UnreachableError } from '../../transport/errors.js';
import { OutputTooLarge } from '../../transport/shell/frame-reader.js';
import { isTruthy } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { toDict } from '../../values/plain.js';
import { splitLines } from '../../values/strings.js';
import { isDict, type Dict, type Value } from '../../values/value.js';
import type { TaskStatus } from '../events.js';
import { ModuleFailure, type Diff, type Inspection } from '../module.js';

/** What came of a task, or of one item of its loop, on one host. */
export interface Outcome {
  /** As it is registered. */
  readonly result: Dict;
  readonly diffs?: readonly Diff[] | undefined;
  readonly findings?: readonly Finding[] | undefined;
  readonly isShown?: boolean | undefined;
  readonly variables?: Inspection['variables'];
  /** Whether the module's arguments held text from a host. */
  readonly argumentsFromHost?: boolean;
  /** Values that must not be shown. */
  readonly secrets?: readonly string[];
  readonly delegatedTo?: string | undefined;
  /** The task's own text is at fault, rather than what its module did. That ends a loop. */
  readonly isBroken?: boolean;
  readonly notify?: readonly string[];
  /** The resolved options of a dynamic include. */
  readonly include?: Dict;
}

export function holds(result: Dict, field: 'changed' | 'failed' | 'skipped' | 'unreachable'): boolean {
  return isTruthy(result.get(field) ?? false);
}

/** `failed_when` has the last word, even over a result that is marked as failed because its retries ran out. */
export function hasFailed(result: Dict): boolean {
  if (!holds(result, 'failed')) return false;
  const verdict = result.get('failed_when_result');
  if (verdict !== undefined) return isTruthy(verdict);
  const items = result.get('results');
  const marked = Array.isArray(items) ? items.filter(isDict).filter((item) => holds(item, 'failed')) : [];
  return marked.length === 0 || marked.some(hasFailed);
}

export function statusOf(result: Dict): TaskStatus {
  if (holds(result, 'unreachable')) return 'unreachable';
  if (hasFailed(result)) return 'failed';
  return (['skipped', 'changed'] as const).find((status) => holds(result, status)) ?? 'ok';
}

/** The result that an error stands for. An interruption is thrown on. */
export function failureOutcome(error: unknown): Outcome {
  if (error instanceof ModuleFailure) {
    // `fail` and `assert` may have a list or mapping for a message.
    const msg = typeof error.result.msg === 'object' ? error.result.msg : error.message;
    return { result: toDict({ changed: false, ...error.result, failed: true, msg }) };
  }
  if (error instanceof FindingsError) {
    const kind = error instanceof UnreachableError ? { unreachable: true, changed: false } : { failed: true };
    const msg = error.findings.map(({ message, evidence, fix }) => [message, ...evidence, fix].join('\n')).join('\n');
    return { result: toDict({ ...kind, msg }), findings: error.findings };
  }
  if (error instanceof InputError) {
    const lead =
      error instanceof UndefinedVariableError
        ? 'The task includes an option with an undefined variable. The error was: '
        : '';
    const where = error.position && `at ${formatPosition(error.position)}`;
    return {
      result: toDict({ failed: true, msg: [lead + error.message, where, error.fix].filter(Boolean).join('\n') }),
    };
  }
  if (!(error instanceof Error) || error.name === 'AbortError') throw error;
  if (error instanceof PyError || error instanceof OutputTooLarge || 'syscall' in error)
    return { result: toDict({ failed: true, msg: error.message }) };
  // A fault of tsprov's own fails this task, and leaves `rescue`, `always` and the other hosts to run.
  const msg = `Unexpected failure during module execution: ${error.message}`;
  return { result: toDict({ failed: true, msg, exception: error.stack }) };
}

/** Adds the fields that every module's result has. */
export function completeResult(result: Dict): Dict {
  for (const stream of ['stdout', 'stderr']) {
    const text = result.get(stream);
    if (typeof text !== 'string' || result.has(`${stream}_lines`)) continue;
    result.set(`${stream}_lines`, splitLines(text));
  }
  if (!result.has('failed') && !result.has('unreachable')) result.set('failed', (result.get('rc') ?? 0n) !== 0n);
  if (!result.has('changed')) result.set('changed', false);
  return result;
}

export function withoutSecrets<T extends Value>(value: T, secrets: readonly string[]): T {
  const hide = (part: Value): Value => {
    if (typeof part === 'string') {
      if (secrets.includes(part)) return 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER';
      return secrets.reduce((text, secret) => text.replaceAll(secret, '********'), part);
    }
    if (Array.isArray(part)) return part.map(hide);
    return isDict(part) ? new Map(Array.from(part, ([key, item]) => [key, hide(item)])) : part;
  };
  return secrets.length === 0 ? value : (hide(value) as T);
}

export function censored(result: Dict): Dict {
  const notice = "the output has been hidden due to the fact that 'no_log: true' was specified for this result";
  return toDict({ censored: notice, changed: result.get('changed') });
}
