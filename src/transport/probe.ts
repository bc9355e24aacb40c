import { FindingsError } from '../core/errors.js';
import { finding, type Finding } from '../core/findings.js';
import { separatorFor } from './batch.js';
import { script, sh, type Command } from './command.js';
import type { CommandOptions, HostReader } from './host.js';
import { complaintsIn, scriptOf, type Question, type ToolOutput } from './question.js';

export type { ToolOutput };

/** An ordinary user's PATH lacks the sbin folders, and only untranslated output can be parsed. */
export const TOOL_ENVIRONMENT = sh`export PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin" LC_ALL=C LANGUAGE=`;

export interface Answers<Name extends string> {
  readonly answers: Record<Name, ToolOutput>;
  /** The shell's last words, if it ended early. The questions that it did not reach have no output and no exit code. */
  readonly breakdown: string | undefined;
}

/** Asks several read-only questions in one round trip. One that is undefined is answered like `true`. */
export async function askHost<Name extends string>(
  host: HostReader,
  questions: Readonly<Record<Name, Command | undefined>>,
  options?: CommandOptions,
): Promise<Answers<Name>> {
  const marker = separatorFor(host, questions);
  const names = Object.keys(questions) as Name[];
  const framed = names.map((name) => {
    const question = questions[name];
    return sh`${question ? sh`(${question}\n)` : sh`:`}; printf '%s\\n' ${marker}$?; printf %s ${marker} >&2`;
  });
  const pending = (printed: string): string => `the check "${names[printed.split(marker).length - 1] ?? names[0]}"`;
  const { stdout, stderr } = await host.read(script([TOOL_ENVIRONMENT, ...framed]), { pending, ...options });
  const outputs = stdout.split(new RegExp(`${marker}(\\d+)\n`));
  const errors = stderr.split(marker);
  const answers = names.map((name, index) => [
    name,
    { stdout: outputs[2 * index] ?? '', exitCode: Number(outputs[2 * index + 1]), stderr: errors[index] ?? '' },
  ]);
  return {
    answers: Object.fromEntries(answers) as Record<Name, ToolOutput>,
    breakdown: outputs.length <= 2 * names.length ? errors.at(-1) : undefined,
  };
}

const MOST_LINES = 8;

/** A question that got no answer. */
export class Unread {
  constructor(
    readonly host: string,
    readonly subject: string,
    /** The program's own. */
    readonly words: readonly [string, ...string[]],
  ) {}

  get sentence(): string {
    return `could not read ${this.subject} on ${this.host}: ${this.words[0]}`;
  }

  toFinding(): Finding {
    return finding({
      code: 'read-failed',
      hosts: [this.host],
      message: this.sentence,
      evidence: this.words.slice(1, MOST_LINES),
      fix: `Mend that cause on ${this.host}, and run the same command again.`,
    });
  }
}

/** What went unread was needed. */
export class ReadError extends FindingsError {}

/** The output, if the question counts the outcome as an answer. */
function judge(host: string, question: Question, output: ToolOutput): string | Unread {
  if (question.isAnswered(output)) return output.stdout;
  const complaints = complaintsIn(output.stderr);
  const words = (complaints.length > 0 ? complaints : nonEmptyLines(output.stderr)).map((line) => line.trim());
  const [first = `exit code ${output.exitCode}, and no message`, ...others] = new Set(words);
  return new Unread(host, question.subject, [first, ...others]);
}

/** Asks all in one round trip, for a caller that goes on without some answers. */
export async function tryReading<Name extends string>(
  host: HostReader,
  questions: Readonly<Record<Name, Question>>,
): Promise<Record<Name, string | Unread>> {
  const entries = Object.entries<Question>(questions);
  const commands = Object.fromEntries(entries.map(([name, question]) => [name, scriptOf(question)]));
  const { answers, breakdown = '' } = await askHost(host, commands);
  const cutShort = ['the shell ended before the answer', ...nonEmptyLines(breakdown)].join(': ');
  const judged = entries.map(([name, question]) => {
    const output = answers[name]!;
    const isCutShort = Number.isNaN(output.exitCode);
    return [
      name,
      isCutShort ? new Unread(host.name, question.subject, [cutShort]) : judge(host.name, question, output),
    ];
  });
  return Object.fromEntries(judged) as Record<Name, string | Unread>;
}

/** Throws one finding for all that went unread: they mostly have one cause. */
export function requireAnswers<Name extends string>(
  answers: Readonly<Record<Name, string | Unread>>,
): Record<Name, string> {
  const [first, ...others] = Object.values(answers).filter((answer) => answer instanceof Unread);
  if (!first) return answers as Record<Name, string>;
  const found = first.toFinding();
  const more = others.flatMap(({ words }) => words).filter((line) => !first.words.includes(line));
  throw new ReadError([{ ...found, evidence: [...new Set([...found.evidence, ...more])].slice(0, MOST_LINES) }]);
}

/** Asks all in one round trip, and throws unless each is answered. */
export async function readSections<Name extends string>(
  host: HostReader,
  questions: Readonly<Record<Name, Question>>,
): Promise<Record<Name, string>> {
  return requireAnswers(await tryReading(host, questions));
}

/** Throws unless it is answered. With `isSecret`, the command travels on stdin, where no other user can see it. */
export async function readAnswer(host: HostReader, question: Question, { isSecret = false } = {}): Promise<string> {
  const command = script([TOOL_ENVIRONMENT, scriptOf(question)]);
  const output = await host.read(isSecret ? sh`sh -s` : command, {
    pending: () => question.subject,
    ...(isSecret && { stdin: command.text }),
  });
  return requireAnswers({ answer: judge(host.name, question, output) }).answer;
}

export function nonEmptyLines(text: string): string[] {
  return text.split('\n').filter((line) => line.trim() !== '');
}
