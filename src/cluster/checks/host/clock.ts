import { finding, type Finding } from '../../../core/findings.js';
import type { HostReader } from '../../../transport/host.js';
import { readAnswer } from '../../../transport/probe.js';
import { NOW } from '../../../transport/question.js';
import type { NamedHost } from '../../hosts/write.js';
import { BACKDATE_MS } from '../../pki/certificates.js';
import { listNames, namesOf } from '../../spec/spec.js';
import type { LiveCheck, LiveSubject } from '../live.js';

/** How far a host's clock is ahead of the controller's, in milliseconds. It was read at some point of a round trip. */
export interface ClockOffset {
  readonly name: string;
  readonly least: number;
  readonly most: number;
}

/** etcd complains above this. */
const WARNING_MS = 1000;
/** The length of a leader's lease in Kubernetes. */
const ERROR_MS = 15_000;
const GOOD_ROUND_TRIP_MS = 500;
const CONTROLLER: ClockOffset = { name: 'this machine', least: 0, most: 0 };
const SET_THE_CLOCK = 'Set the clock and keep it set: timedatectl set-ntp true, or install chrony.';

async function measure({ name, remote }: NamedHost<HostReader>, retries = 1): Promise<ClockOffset[]> {
  const asked = Date.now();
  const stdout = await readAnswer(remote, NOW);
  const [time, answered] = [Number.parseFloat(stdout) * 1000, Date.now()];
  if (Number.isNaN(time)) return [];
  if (answered - asked > GOOD_ROUND_TRIP_MS && retries > 0) return measure({ name, remote }, retries - 1);
  // busybox prints whole seconds.
  const rounding = /\.\d/.test(stdout) ? 0 : 1000;
  return [{ name, least: time - answered, most: time + rounding - asked }];
}

/** By how much `clock` is surely ahead of `other`; negative if behind. A slow connection never makes a difference up. */
function lead(clock: ClockOffset, other: ClockOffset): number {
  return Math.max(0, clock.least - other.most) + Math.min(0, clock.most - other.least);
}

function agree(left: ClockOffset, right: ClockOffset): boolean {
  return Math.abs(lead(left, right)) <= WARNING_MS;
}

function describeLead(milliseconds: number): string {
  return `${(Math.abs(milliseconds) / 1000).toFixed(1)} s ${milliseconds < 0 ? 'behind' : 'ahead of'}`;
}

/** The host's clock that most others agree with. The controller's has a vote, and breaks a tie. */
function referenceAmong(clocks: readonly ClockOffset[]): ClockOffset | undefined {
  const voters = [...clocks, CONTROLLER];
  const ranked = clocks.map((clock) => ({
    clock,
    votes: voters.filter((other) => agree(clock, other)).length,
    distance: Math.max(Math.abs(clock.least), Math.abs(clock.most)),
  }));
  return ranked.sort((left, right) => right.votes - left.votes || left.distance - right.distance)[0]?.clock;
}

export function clockFindings(clocks: readonly ClockOffset[], purpose: LiveSubject['purpose']): Finding[] {
  const reference = referenceAmong(clocks);
  if (!reference) return [];
  const agreeing = namesOf(clocks.filter((clock) => agree(clock, reference)));
  const findings = clocks
    .filter((clock) => !agree(clock, reference))
    .map((clock) =>
      finding({
        code: 'clock-skew',
        severity: Math.abs(lead(clock, reference)) > ERROR_MS ? 'error' : 'warning',
        hosts: [clock.name],
        message: `the clock of ${clock.name} is ${describeLead(lead(clock, reference))} that of ${listNames(agreeing)}`,
        fix: SET_THE_CLOCK,
      }),
    );
  const ofController = lead(CONTROLLER, reference);
  if (Math.abs(ofController) <= BACKDATE_MS) return findings;
  const signsTooLate = ofController > 0 && purpose === 'preflight';
  const consequence = signsTooLate ? '; certificates signed here would not be valid there yet' : '';
  return findings.concat(
    finding({
      code: 'clock-skew',
      severity: signsTooLate ? 'error' : 'warning',
      // Hosts that agree with each other are likelier to be right than the controller.
      hosts: agreeing.length > 1 ? [] : agreeing,
      message: `this machine's clock is ${describeLead(ofController)} that of ${listNames(agreeing)}${consequence}`,
      fix: SET_THE_CLOCK,
    }),
  );
}

export const clockCheck: LiveCheck = {
  name: 'clock',
  run: async ({ cluster, purpose }) =>
    clockFindings((await Promise.all(cluster.hosts.map((host) => measure(host)))).flat(), purpose),
};
