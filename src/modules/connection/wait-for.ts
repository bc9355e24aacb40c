import { addAbortSignal, type Duplex } from 'node:stream';
import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { withDeadline } from '../../transport/abort.js';
import { sh } from '../../transport/command.js';
import { DialError } from '../../transport/errors.js';
import { compilePythonRegex, type PythonRegex, type RegexMatch } from '../../values/regex.js';
import { describeFile } from '../support/file-status.js';
import { hostPath } from '../support/host-path.js';
import { readPath } from '../support/read-path.js';
import { linuxReader } from '../support/systems.js';
import { pause, poll, Stopwatch } from './polling.js';
import { addressesOf, listSockets, TCP_STATES } from './sockets.js';

const waitArguments = {
  active_connection_states: {
    type: 'str[]',
    default: ['ESTABLISHED', 'FIN_WAIT1', 'FIN_WAIT2', 'SYN_RECV', 'SYN_SENT', 'TIME_WAIT'],
  },
  connect_timeout: { type: 'int', default: 5 },
  delay: { type: 'int', default: 0 },
  exclude_hosts: { type: 'str[]' },
  host: { type: 'str', default: '127.0.0.1' },
  msg: { type: 'str' },
  path: { type: 'path' },
  port: { type: 'int' },
  search_regex: { type: 'str' },
  sleep: { type: 'int', default: 1 },
  state: { type: 'str', choices: ['absent', 'drained', 'present', 'started', 'stopped'], default: 'started' },
  timeout: { type: 'int', default: 300 },
} as const;

type WaitArguments = Arguments<typeof waitArguments>;

export const waitFor = defineModule({
  name: 'ansible.builtin.wait_for',
  summary: 'Waits for a port, a file, text in either, or a time.',
  arguments: waitArguments,
  async inspect(args, context) {
    if (context.checkMode)
      return { result: { skipped: true, msg: 'remote module (wait_for) does not support check mode' } };
    checkArguments(args);
    const wait = new Wait(args, context);
    await pause(args.delay, context.signal);
    if (args.port || args.path) await wait.untilMet();
    else await pause(args.timeout, context.signal);
    const file = args.path ? await readPath(context.host, args.path) : undefined;
    return {
      result: {
        state: args.state,
        port: args.port ?? null,
        search_regex: args.search_regex ?? null,
        match_groups: wait.match?.groups() ?? [],
        match_groupdict: wait.match?.namedGroups() ?? {},
        path: file?.path ?? null,
        elapsed: wait.watch.elapsed,
        ...(file?.status && describeFile(file.status)),
      },
    };
  },
});

function checkArguments({ port, path, state, exclude_hosts, active_connection_states }: WaitArguments): void {
  if (port && path) throw new ModuleFailure('port and path parameter can not both be passed to wait_for');
  if (port && (port < 0 || port > 65535)) throw new ModuleFailure(`port must be between 1 and 65535, not ${port}`);
  if (path && (state === 'stopped' || state === 'drained')) {
    throw new ModuleFailure(`state=${state} should only be used for checking a port in the wait_for module`);
  }
  if (exclude_hosts && state !== 'drained') throw new ModuleFailure('exclude_hosts should only be with state=drained');
  const unknown = active_connection_states.find((name) => !TCP_STATES.includes(name));
  if (unknown) throw new ModuleFailure(`unknown active_connection_state (${unknown}) defined`);
}

class Wait {
  readonly watch = new Stopwatch();
  match: RegexMatch | undefined;
  private readonly pattern: PythonRegex | undefined;

  constructor(
    private readonly args: WaitArguments,
    private readonly context: ModuleContext,
  ) {
    this.pattern = args.search_regex ? compilePythonRegex(args.search_regex, { multiline: true }) : undefined;
  }

  async untilMet(): Promise<void> {
    const { args } = this;
    const pending = await poll(this.context, { timeout: this.secondsLeft, interval: args.sleep }, () =>
      args.path ? this.pendingOnPath(args.path) : this.pendingOnPort(args.port!),
    );
    if (pending === undefined) return;
    throw new ModuleFailure(args.msg ?? `Timeout when waiting for ${pending}`, { elapsed: this.watch.elapsed });
  }

  private get secondsLeft(): number {
    return this.args.timeout - this.watch.seconds;
  }

  private async pendingOnPath(path: string): Promise<string | undefined> {
    const { state, search_regex } = this.args;
    const file = hostPath(path);
    const content = this.pattern ? sh`exec cat -- ${file}` : sh`:`;
    const { exitCode, stdout } = await this.context.host.read(sh`[ -e ${file} ] && ${content}`);
    this.match = exitCode === 0 ? this.pattern?.search(stdout) : undefined;
    const isThere = this.pattern ? this.match !== undefined : exitCode === 0;
    if (state === 'absent') return isThere ? `${path} to be absent.` : undefined;
    if (isThere) return undefined;
    return this.pattern ? `search string ${search_regex} in ${path}` : `file ${path}`;
  }

  private async pendingOnPort(port: number): Promise<string | undefined> {
    const { host, state, search_regex } = this.args;
    const endpoint = `${host}:${port}`;
    if (state === 'drained') return (await this.hasClients(port)) ? `${endpoint} to drain` : undefined;
    const stream = await this.connect(port);
    try {
      if (state === 'stopped' || state === 'absent') return stream && `${endpoint} to stop.`;
      if (!this.pattern) return stream ? undefined : endpoint;
      this.match = stream && (await this.searchStream(stream, this.pattern));
      return this.match ? undefined : `search string ${search_regex} in ${endpoint}`;
    } finally {
      stream?.destroy();
    }
  }

  private async connect(port: number): Promise<Duplex | undefined> {
    const { host, connect_timeout } = this.args;
    // Logs in first, so that a slow login does not pass for a closed port.
    await this.context.host.read(sh`:`);
    const milliseconds = 1000 * Math.max(1, Math.min(connect_timeout, this.secondsLeft));
    const deadline = {
      milliseconds,
      reason: () => new DialError('timed-out', host, port),
      parent: this.context.signal,
    };
    try {
      return await withDeadline(deadline, (signal) => this.context.host.dial(host, port, signal));
    } catch (error) {
      if (!(error instanceof DialError)) throw error;
      if (error.reason === 'unavailable') throw new ModuleFailure(error.message);
      return undefined;
    }
  }

  private async searchStream(stream: Duplex, pattern: PythonRegex): Promise<RegexMatch | undefined> {
    const timer = setTimeout(() => stream.destroy(), 1000 * Math.min(Math.max(1, this.secondsLeft), 86400));
    let text = '';
    try {
      for await (const chunk of addAbortSignal(this.context.signal, stream).setEncoding('utf8')) {
        const match = pattern.search((text += String(chunk)));
        if (match) return match;
      }
    } catch {
      // A reset, like the end of the time, is one more attempt without a match.
      this.context.signal.throwIfAborted();
    } finally {
      clearTimeout(timer);
    }
    return undefined;
  }

  private async hasClients(port: number): Promise<boolean> {
    const host = linuxReader(this.context.host, 'state=drained');
    const own = await addressesOf(host, this.args.host);
    const excluded = (await Promise.all((this.args.exclude_hosts ?? []).map((name) => addressesOf(host, name)))).flat();
    const isAnyAddress = own.includes('0.0.0.0') || own.includes('::');
    return (await listSockets(host)).some(
      (socket) =>
        socket.port === port &&
        (isAnyAddress || own.includes(socket.local)) &&
        !excluded.includes(socket.peer) &&
        this.args.active_connection_states.includes(socket.state),
    );
  }
}
