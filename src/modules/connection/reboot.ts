import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { Command, sh } from '../../transport/command.js';
import { UnreachableError } from '../../transport/errors.js';
import type { Host } from '../../transport/host.js';
import type { PlainRecord } from '../../values/plain.js';
import { pause, poll, readIfUp, Stopwatch } from './polling.js';

const rebootArguments = {
  boot_time_command: { type: 'str', default: 'cat /proc/sys/kernel/random/boot_id' },
  connect_timeout: { type: 'int', default: 10, aliases: ['connect_timeout_sec'] },
  msg: { type: 'str', default: 'Reboot initiated by Ansible' },
  post_reboot_delay: { type: 'int', default: 0 },
  pre_reboot_delay: { type: 'int', default: 0 },
  reboot_command: { type: 'str' },
  reboot_timeout: { type: 'int', default: 600, aliases: ['reboot_timeout_sec'] },
  search_paths: { type: 'str[]', default: ['/sbin', '/bin', '/usr/sbin', '/usr/bin', '/usr/local/sbin'] },
  test_command: { type: 'str', default: 'whoami' },
} as const;

type RebootArguments = Arguments<typeof rebootArguments>;

export const reboot = defineModule({
  name: 'ansible.builtin.reboot',
  summary: 'Reboots the host, and waits until it answers again.',
  arguments: rebootArguments,
  inspect(args, context) {
    if (context.host.isController) {
      const message = 'Running reboot with local connection would reboot the control node.';
      return Promise.reject(new ModuleFailure(message, { elapsed: 0, rebooted: false }));
    }
    return Promise.resolve({
      result: { elapsed: 0, rebooted: true },
      apply: (host) => rebootHost(host, args, context),
    });
  },
});

async function rebootHost(host: Host, args: RebootArguments, context: ModuleContext): Promise<PlainRecord> {
  const bootCommand = new Command(args.boot_time_command);
  const before = await host.read(bootCommand);
  if (before.exitCode !== 0)
    throw new ModuleFailure(`reboot: failed to get host boot time info: ${before.stderr}`, { rebooted: false });
  const command = await rebootCommand(host, args);
  const watch = new Stopwatch();
  await sendReboot(host, command);
  await pause(args.post_reboot_delay, context.signal);

  const waitUntil = async (check: Command, description: string, isDone: (stdout: string) => boolean): Promise<void> => {
    const problem = await poll(context, { timeout: args.reboot_timeout, interval: 1 }, async () => {
      const answer = await readIfUp(context, check, args.connect_timeout);
      if (typeof answer !== 'string') return answer.exitCode === 0 && isDone(answer.stdout) ? undefined : description;
      // A host that went down without a word leaves a connection that only looks alive.
      await host.reconnect();
      return answer;
    });
    if (problem === undefined) return;
    const message = `Timed out waiting for ${description} (timeout=${args.reboot_timeout})`;
    throw new ModuleFailure(message, { rebooted: true, elapsed: watch.elapsed });
  };
  await waitUntil(bootCommand, 'last boot time check', (stdout) => stdout.trim() !== '' && stdout !== before.stdout);
  await waitUntil(new Command(args.test_command), 'post-reboot test command', () => true);
  return { elapsed: watch.elapsed };
}

async function rebootCommand(host: Host, args: RebootArguments): Promise<Command> {
  const [, program, rest = ''] = /^\s*(\S+)(.*)$/s.exec(args.reboot_command ?? '') ?? [];
  if (program?.startsWith('/')) return new Command(program + rest);
  // busybox has no shutdown.
  const names = program ? [program] : ['shutdown', 'reboot'];
  const candidates = names.flatMap((name) => args.search_paths.map((folder) => `${folder}/${name}`));
  const { stdout } = await host.read(sh`for path in ${candidates}; do [ -x "$path" ] && echo "$path" && break; done`);
  const path = stdout.trim();
  if (!path)
    throw new ModuleFailure(`Unable to find command "${names[0]}" in search paths: ${args.search_paths.join(', ')}`);
  if (program || path.endsWith('/reboot')) return sh`${path}${new Command(rest)}`;
  return sh`${path} -r ${Math.floor(Math.max(0, args.pre_reboot_delay) / 60)} ${args.msg}`;
}

async function sendReboot(host: Host, command: Command): Promise<void> {
  const TERMINATED = 143;
  try {
    const { exitCode, stdout, stderr } = await host.run(command);
    if (exitCode === 0 || exitCode === TERMINATED) return;
    throw new ModuleFailure(`Reboot command failed. Error was: '${stdout.trim()}, ${stderr.trim()}'`, {
      rebooted: false,
      elapsed: 0,
    });
  } catch (error) {
    // The host may well go down before it answers.
    if (!(error instanceof UnreachableError)) throw error;
  }
}
