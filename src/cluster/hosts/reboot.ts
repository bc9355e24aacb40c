// Whether a host wants a reboot, and the reboot itself.
import { readIfUp } from '../../modules/connection/polling.js';
import { sh } from '../../transport/command.js';
import { UnreachableError } from '../../transport/errors.js';
import type { HostReader } from '../../transport/host.js';
import { readSections } from '../../transport/probe.js';
import { hintFrom, outputOf, searchFor } from '../../transport/question.js';
import { Pending, waitFor, type Progress } from './wait.js';
import { mustRun, type NamedHost } from './write.js';

/** A server may test its memory for many minutes. */
const LIMIT_SECONDS = 900;
const LOGIN_SECONDS = 10;

/** A container shares its machine's boot ID, so the start of its first process counts too. */
const BOOT = sh`read -r id < /proc/sys/kernel/random/boot_id && echo "$id $(sed 's/.*) //' /proc/1/stat | cut -d ' ' -f 20)"`;

/** Debian writes the flag only with unattended-upgrades, and dnf has none, so what is newer than the boot counts too. */
const REBOOT_REASONS = searchFor(
  'whether a reboot is wanted',
  sh`[ ! -e /run/reboot-required ] || echo /run/reboot-required exists
  booted=$(sed -n 's/^btime //p' /proc/stat)
  { stat -c '%Z %n' /boot/vmlinuz-*
    ! command -v rpm >/dev/null || rpm -qa --qf '%{INSTALLTIME} %{NAME}\\n' glibc systemd dbus-broker linux-firmware microcode_ctl 2>/dev/null
  } | while read -r time name; do [ "$time" -le "$booted" ] || echo "$name is newer than the boot"; done`,
);

export interface BootState {
  /** Differs after each boot. */
  readonly boot: string;
  /** systemd has units still to start. */
  readonly isBooting: boolean;
  readonly rebootReason: string | undefined;
}

export async function readBootState(remote: HostReader): Promise<BootState> {
  const { boot, system, reasons } = await readSections(remote, {
    boot: outputOf('the boot ID', BOOT),
    system: hintFrom("systemd's state", sh`systemctl is-system-running`),
    reasons: REBOOT_REASONS,
  });
  return {
    boot: boot.trim(),
    isBooting: /^(initializing|starting)/.test(system),
    rebootReason: reasons.split('\n')[0] || undefined,
  };
}

/** Ends when the host takes logins in another boot than this one. */
export async function reboot(progress: Progress, host: NamedHost, boot: string): Promise<void> {
  const { name, remote } = host;
  // The host may end the command, or the connection, before it has answered.
  await mustRun(host, 'reboot', sh`trap '' TERM HUP; systemctl reboot`).catch((error: unknown) => {
    if (!(error instanceof UnreachableError)) throw error;
  });
  await waitFor(progress, LIMIT_SECONDS, async () => {
    const answer = await readIfUp({ host: remote, signal: progress.signal }, BOOT, LOGIN_SECONDS);
    if (typeof answer !== 'string')
      return answer.exitCode === 0 && answer.stdout.trim() !== boot
        ? undefined
        : new Pending(`${name} to shut down`, [name]);
    // A host that went down without a word leaves a connection that only looks alive.
    await remote.reconnect();
    return new Pending(`${name} to boot`, [name], [answer], "Look at the host's console.");
  });
}
