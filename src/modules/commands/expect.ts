import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import type { Host } from '../../transport/host.js';
import type { PlainRecord } from '../../values/plain.js';
import { compilePythonRegex, type PythonRegex } from '../../values/regex.js';
import { splitShellWords } from '../../values/shell-words.js';
import { pyStr } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import { blockingGuard, guardArguments } from '../support/guards.js';
import { hostPath } from '../support/host-path.js';
import { mustSucceed } from '../support/must-succeed.js';
import { judgeExit, startClock, withoutFinalNewlines } from './execution.js';

const expectArguments = {
  command: { type: 'str', required: true },
  responses: { type: 'dict', required: true },
  ...guardArguments,
  timeout: { type: 'raw', default: 30 },
  echo: { type: 'bool', default: false },
} as const satisfies ArgumentSpecs;

type ExpectRequest = Arguments<typeof expectArguments>;

interface Prompt {
  readonly pattern: string;
  readonly regex: PythonRegex;
  /** One answer for every time, or a list that is used up. */
  readonly answers: Value;
}

const PREPARE = sh`command -v script >/dev/null || { echo 'expect needs script(1), from util-linux' >&2; exit 1; }
folder=$(mktemp -d) && mkfifo "$folder/input" && true >"$folder/output" && printf %s "$folder"`;

export const expectModule = defineModule({
  name: 'ansible.builtin.expect',
  summary: 'Runs a program on a terminal and answers its prompts.',
  arguments: expectArguments,

  async inspect(args, { host, checkMode, signal }) {
    if (checkMode) return { result: { skipped: true, msg: 'remote module (expect) does not support check mode' } };
    if (args.command.trim() === '') throw new ModuleFailure('no command given', { rc: 256 });
    const guard = await blockingGuard(host, args);
    if (guard) return { result: { cmd: args.command, stdout: `skipped, since ${guard.path} ${guard.finding}`, rc: 0 } };
    return {
      async apply(target) {
        const folder = mustSucceed(await target.run(PREPARE)).stdout;
        try {
          return await converse(target, folder, args, signal);
        } finally {
          await target.run(sh`rm -rf ${folder}`);
        }
      },
    };
  },
});

interface Screen {
  readonly output: Buffer;
  readonly hasEnded: boolean;
}

/** Types the answer, if any, and waits a moment on the host for more than the output that is known: one round trip. */
async function exchange(host: Host, folder: string, known: Buffer, answer: string | undefined): Promise<Screen> {
  const command = sh`cd ${folder} && cat 1<>input || exit
for pause in 0.005 0.01 0.02 0.04 0.05 0.05 0.05 0.05; do
  [ -e ended ] || [ $(wc -c <output) -gt ${known.length} ] && break
  sleep $pause 2>/dev/null || { sleep 1; break; }
done
if [ -e ended ]; then printf y; else printf n; fi; cat output`;
  const { stdout, stdoutBytes } = mustSucceed(
    await host.run(command, { stdin: answer === undefined ? '' : `${answer}\n` }),
  );
  return { output: stdoutBytes.subarray(1), hasEnded: stdout.startsWith('y') };
}

/** The program reads a FIFO and writes a file, which is polled: a command's output arrives only when it has ended. */
async function converse(host: Host, folder: string, args: ExpectRequest, signal: AbortSignal): Promise<PlainRecord> {
  const stopClock = startClock();
  const stop = new AbortController();
  const program = sh`${args.echo ? [] : sh`stty -echo;`} exec ${splitShellWords(args.command)}`;
  const start = sh`cd ${hostPath(args.chdir ?? '.')} && SHELL=/bin/sh exec script -qefc ${program.text} /dev/null`;
  const running = host.run(
    sh`(${start}) <>${folder}/input >${folder}/output 2>&1; code=$?; true >${folder}/ended; exit $code`,
    {
      signal: AbortSignal.any([signal, stop.signal]),
    },
  );
  // A command that is killed leaves no mark.
  let isOver = false;
  const settled = running.catch(() => {}).finally(() => (isOver = true));
  const prompts = Array.from(args.responses, ([key, answers]) => promptOf(pyStr(key), answers));
  const patience = args.timeout === null ? Infinity : Number(pyStr(args.timeout)) * 1000;
  try {
    let screen = await exchange(host, folder, Buffer.alloc(0), undefined);
    for (let seen = 0, deadline = Date.now() + patience; !screen.hasEnded && !isOver;) {
      const output = String(screen.output);
      const next = nextAnswer(prompts, output.slice(seen));
      if (next) {
        [seen, deadline] = [seen + next.end, Date.now() + patience];
      } else if (Date.now() > deadline) {
        const result = {
          cmd: args.command,
          stdout: withoutFinalNewlines(output),
          rc: null,
          changed: true,
          ...stopClock(),
        };
        throw new ModuleFailure('command exceeded timeout', result);
      }
      screen = await exchange(host, folder, screen.output, next?.answer);
    }
    const { exitCode } = await running;
    const output = screen.hasEnded ? String(screen.output) : (await host.read(sh`cat ${folder}/output`)).stdout;
    return judgeExit(exitCode, { cmd: args.command, stdout: withoutFinalNewlines(output), ...stopClock() });
  } finally {
    stop.abort();
    await settled;
  }
}

function promptOf(pattern: string, answers: Value): Prompt {
  return {
    pattern,
    regex: compilePythonRegex(pattern, { dotAll: true }),
    answers: Array.isArray(answers) ? [...answers] : answers,
  };
}

function nextAnswer(prompts: readonly Prompt[], output: string): { answer: string; end: number } | undefined {
  const matches = prompts.flatMap((prompt) => {
    const match = prompt.regex.search(output);
    return match ? [{ prompt, match }] : [];
  });
  const [first] = matches.sort((a, b) => a.match.start - b.match.start);
  if (!first) return undefined;
  const { pattern, answers } = first.prompt;
  const answer = Array.isArray(answers) ? answers.shift() : answers;
  if (answer === undefined) throw new ModuleFailure(`No remaining responses for '${pattern}', output was '${output}'`);
  return { answer: withoutFinalNewlines(pyStr(answer)), end: first.match.end };
}
