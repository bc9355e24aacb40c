/**
 * A lock that a run's shells hold together. One pinned shell wins it exclusively, signs the file and steps down
 * to a shared lock; every other shell of the run takes a shared lock too, which its commands inherit.
 */
import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { ignore, untilAborted } from '../abort.js';
import { sh, type Command } from '../command.js';
import { Fault, lastLines } from '../errors.js';
import type { CommandResult, LockAttempt } from '../host.js';
import type { Waits } from '../waits.js';
import { standstill } from './limited.js';
import type { ShellIdentity } from './open-shell.js';
import type { ShellPool } from './shell-pool.js';
import type { Shell } from './shell.js';

export type Rival = Extract<LockAttempt, { held: false }>;

const HELD = 0;
const RIVAL_ALIVE = 71;
const RIVAL_DEAD = 72;
const UNLOCK = sh`exec 9>&-`;
const HEARTBEAT_MS = 10_000;
/** A controller that vanishes leaves its connection open for hours. After this silence, a rival closes it. */
const SILENT_MINUTES = 2;

export class RunLock {
  private readonly token = randomUUID();
  private readonly holders = new Map<Shell, ShellPool>();
  private keeper: Shell | undefined;
  private nextBeat: NodeJS.Timeout | undefined;
  private beating: Promise<void> | undefined;
  private retaking: Promise<Rival | undefined> | undefined;

  constructor(
    private readonly identity: ShellIdentity,
    private readonly path: string,
    private readonly holderText: string,
    private readonly waits: Waits,
  ) {}

  /** Returns whoever has the lock instead, if anyone. */
  async take(pool: ShellPool): Promise<Rival | undefined> {
    const shell = await pool.acquire(this.identity);
    try {
      const { exitCode, stdout, stderr } = await this.evaluate(shell, this.takeCommand());
      if (exitCode === HELD) {
        this.keeper = shell;
        this.remember(shell, pool);
        pool.pin(shell);
        this.beat(shell);
        return undefined;
      }
      if (exitCode !== RIVAL_ALIVE && exitCode !== RIVAL_DEAD) throw this.cannotLock(stderr);
      return { held: false, holderText: stdout.replace(/\n$/, ''), holderAlive: exitCode === RIVAL_ALIVE };
    } finally {
      if (this.keeper !== shell) pool.release(shell);
    }
  }

  /** Takes the lock again if its shell has gone, as after a reconnect. */
  async keep(pool: ShellPool): Promise<void> {
    if (this.keeper?.isReusable) return;
    const rival = await (this.retaking ??= this.take(pool).finally(() => (this.retaking = undefined)));
    if (!rival) return;
    const message = `another run took the lock ${this.path} while this one was disconnected`;
    throw new Fault('lease-lost', message, 'Wait for that run to end, then run again.', lastLines(rival.holderText));
  }

  /** Makes `shell` and its future commands holders. */
  async share(shell: Shell, pool: ShellPool): Promise<void> {
    if (this.holders.has(shell)) return;
    this.remember(shell, pool);
    const { exitCode, stderr } = await this.evaluate(shell, sh`command exec 9>>${this.path} && flock -sn 9`);
    if (exitCode === HELD) return;
    shell.isReusable = false;
    throw this.cannotLock(stderr);
  }

  async release(): Promise<void> {
    await this.beating;
    clearTimeout(this.nextBeat);
    const unlock = async ([shell, pool]: [Shell, ShellPool]): Promise<void> => {
      if (shell === this.keeper || pool.claim(shell)) {
        await shell.evaluate(UNLOCK).catch(ignore);
        pool.release(shell);
      } else shell.isReusable = false;
    };
    await Promise.all([...this.holders].map(unlock));
  }

  private async evaluate(shell: Shell, command: Command): Promise<CommandResult> {
    const pending = `the lock ${this.path}`;
    const wait = {
      pending: () => pending,
      seconds: this.waits.patientSeconds,
      overdue: (seconds: number) => standstill(`${pending} gave no answer for ${seconds} s`),
    };
    try {
      return await this.waits.during(wait, undefined, (signal) => untilAborted(shell.evaluate(command), signal));
    } catch (error) {
      shell.isReusable = false;
      throw error;
    }
  }

  private beat(keeper: Shell): void {
    this.nextBeat = setTimeout(() => {
      if (keeper.isReusable)
        this.beating = keeper.evaluate(sh`touch -c ${this.path}`).then(() => this.beat(keeper), ignore);
    }, HEARTBEAT_MS).unref();
  }

  private remember(shell: Shell, pool: ShellPool): void {
    this.holders.set(shell, pool);
    void shell.closed.then(() => this.holders.delete(shell));
  }

  /** The file's first line is the run's token and the keeper's process ID; the rest is the holder's text. */
  private takeCommand(): Command {
    const { path, token } = this;
    return sh`_tsprov_take() {
  command -v flock >/dev/null || { echo 'flock is not installed' >&2; return 1; }
  { [ -d ${posix.dirname(path)} ] || mkdir -p ${posix.dirname(path)}; } && command exec 9>>${path} || return 1
  if flock -xn 9 || { read -r _tsprov_token _tsprov_keeper <${path}; [ "$_tsprov_token" = ${token} ]; }; then
    printf '%s %s\\n%s\\n' ${token} $$ ${this.holderText} >${path} && flock -sn 9 && return ${HELD}
    ${UNLOCK}; return 1
  fi
  ${UNLOCK}
  tail -n +2 ${path}
  [ "/proc/$_tsprov_keeper/fd/9" -ef ${path} ] || return ${RIVAL_DEAD}
  [ -n "$(find ${path} -mmin +${SILENT_MINUTES})" ] || return ${RIVAL_ALIVE}
  while read -r _tsprov_pid _tsprov_name _ _tsprov_keeper _ <"/proc/$_tsprov_keeper/stat"; do
    case $_tsprov_name in '(sshd'*) kill "$_tsprov_pid" && return ${RIVAL_DEAD}; break ;; esac
  done 2>/dev/null
  return ${RIVAL_ALIVE}
}; _tsprov_take`;
  }

  private cannotLock(stderr: string): Fault {
    const evidence = lastLines(stderr);
    const message = `cannot lock ${this.path}: ${evidence[0] ?? 'another run has it'}`;
    return new Fault(
      'lease-lost',
      message,
      'Install util-linux, and make sure that the file can be written.',
      evidence,
    );
  }
}
