import { FindingsError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import { script, sh, type Command } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { nonEmptyLines, readAnswer, tryReading, Unread } from '../../transport/probe.js';
import { checked, hintFrom, outputOf, searchFor, type Question } from '../../transport/question.js';
import { ADOPTED_MARK } from '../spec/adoption.js';
import { STATE_DIR } from '../spec/layout.js';
import { subjectNamed } from '../spec/subjects.js';
import { printUpcoming, type Forecast } from './forecast.js';
import { firstFatalLine, lastFailedRun } from './logs.js';
import { parseAssignments } from './read.js';
import { systemctl } from './systemd.js';
import { mustRun, type NamedHost } from './write.js';

/** A systemd service with the files that it reads when it starts. */
export interface Service {
  readonly unit: string;
  readonly programs: readonly string[];
  readonly configuration: readonly string[];
  /** Lines of the configuration that matter at the first start only, as a pattern for grep. */
  readonly firstStartOnly?: string;
  readonly beforeStart?: Command;
  /** Another tool starts it too, and leaves no record. The files' times then tell whether it has read them. */
  readonly hasOtherStarter?: boolean | undefined;
}

export interface UnitState {
  /** `starting` is queued or has not reported ready; `dead` has failed or waits to be restarted. */
  readonly phase: 'running' | 'starting' | 'dead' | 'stopped' | 'absent';
  readonly enabled: boolean;
  readonly restarts: number;
  readonly exitStatus: number;
}

export interface ServiceState extends UnitState {
  /** Its files have changed since it was started. */
  readonly stale: boolean;
  /** Its process is not the program on disk. It is then stale too. */
  readonly replaced?: boolean;
  /** Its node has not been seen to serve since its last restart. */
  readonly unverified?: boolean;
  /** In a plan: those of its files that will have been written by the time of its turn. */
  readonly upcoming?: readonly string[];
}

export function isAlive({ phase }: UnitState): boolean {
  return phase === 'running' || phase === 'starting';
}

export function unitStateOf(unit: string): Question {
  const show = sh`show ${unit} -p LoadState,ActiveState,SubState,UnitFileState,NRestarts,ExecMainStatus,Job`;
  return outputOf(`the state of ${unit}`, systemctl(show));
}

export async function readUnit({ remote }: NamedHost<HostReader>, unit: string): Promise<UnitState> {
  return parseUnitState(await readAnswer(remote, unitStateOf(unit)));
}

/** What keeps a unit from working that its phase does not show. */
export interface Hindrance {
  /** Its process has been stopped by a signal, or by `systemctl freeze`. */
  readonly isFrozen: boolean;
  /** The units whose start its own is waiting for. */
  readonly queuedBehind: readonly string[];
}

export function hindranceOf(unit: string): Question {
  const command = sh`for property in $(systemctl show ${unit} -p MainPID,FreezerState,ActiveState); do
      case $property in
        MainPID=*) grep -q '^State:.T' "/proc/\${property#*=}/status" && echo Frozen=yes ;;
        FreezerState=frozen) echo Frozen=yes ;;
        ActiveState=inactive)
          jobs=$(systemctl list-jobs --no-legend --plain)
          case $jobs in *\\ ${unit}\\ *) ;; *) continue ;; esac
          earlier=$(systemctl list-dependencies --after --all --plain ${unit} | tr -d ' ')
          echo Behind=$(echo "$jobs" | while read -r _ name _ state; do
            [ "$state" = running ] && echo "$earlier" | grep -Fxm1 -e "$name"
          done) ;;
      esac
    done`;
  return hintFrom(`what holds ${unit} up`, command);
}

export function parseHindrance(output: string): Hindrance {
  const properties = parseAssignments(output);
  return { isFrozen: properties.has('Frozen'), queuedBehind: properties.get('Behind')?.match(/\S+/g) ?? [] };
}

export function parseUnitState(output: string): UnitState {
  const properties = parseAssignments(output);
  return {
    phase: phaseOf(properties),
    enabled: properties.get('UnitFileState') === 'enabled',
    restarts: Number(properties.get('NRestarts') ?? 0),
    exitStatus: Number(properties.get('ExecMainStatus') ?? 0),
  };
}

function phaseOf(properties: ReadonlyMap<string, string>): UnitState['phase'] {
  const active = properties.get('ActiveState');
  if (active === 'active' || active === 'reloading') return 'running';
  if (active === 'failed' || properties.get('SubState')?.includes('auto-restart')) return 'dead';
  if (active === 'activating' || active === 'deactivating' || properties.get('Job')) return 'starting';
  return (properties.get('LoadState') ?? 'not-found') === 'not-found' ? 'absent' : 'stopped';
}

// A handler would be lost with a run that is killed between a write and the restart. This record is not.
function startRecord({ unit }: Pick<Service, 'unit'>): string {
  return `${STATE_DIR}/started/${unit}`;
}

/** Holds the host's time, in seconds, between the last stop and start that tsprov made. */
export function startTimeFile(unit: string): string {
  return `${startRecord({ unit })}.time`;
}

/** Is there from just before a restart until the node has been seen to serve again. */
export function unverifiedMark(key: string): string {
  return `${STATE_DIR}/unproven-${key}`;
}

/** Has the service restarted when its turn next comes. */
export function forgetStart(unit: string): Command {
  return sh`mkdir -p ${STATE_DIR}/started && : > ${startRecord({ unit })}`;
}

function ignoredLines({ firstStartOnly }: Service): string {
  return firstStartOnly ?? '^$';
}

function fingerprintCommand(
  service: Service,
  printConfiguration: Command = sh`grep -aHv ${ignoredLines(service)} ${service.configuration};`,
): Command {
  const { programs } = service;
  const programStats = programs.length > 0 ? sh`stat -L -c '%n %s %Y' ${programs};` : sh``;
  return sh`{ ${programStats} ${printConfiguration} } | sha256sum`;
}

/** Notes the files that the service has now as those that it runs with. */
export function noteStart(service: Service): Command {
  return sh`mkdir -p ${STATE_DIR}/started; ${fingerprintCommand(service)} > ${startRecord(service)}`;
}

/** Prints when the unit's process was started, by whomever, to the second and in UTC. */
export function startOf(unit: string): Question {
  const show = systemctl(sh`show ${unit} -p ExecMainStartTimestamp --value`);
  return outputOf(`when ${unit} was started`, sh`export TZ=UTC0; ${show}`);
}

/** Succeeds if no file has been written since both the takeover and the service's start. */
function hasReadItsFiles(service: Service): Command {
  const record = startRecord(service);
  const started = sh`started=$(${checked(startOf(service.unit).command)})`;
  const newer = sh`find -L ${[...service.programs, ...service.configuration]} -newer ${ADOPTED_MARK} -newermt "\${started#n/a}"`;
  return sh`{ [ -s ${record} ] || [ ! -e ${record} ]; } && ${started} && [ -z "$(${newer})" ]`;
}

/**
 * Prints a line if the unit's process was started as that program, which now has other content. Sizes and times can
 * miss that: an archive or a package brings its own, and a program can be put back after another was started.
 * In a container, even root may not see another user's program; that leaves the sizes and times.
 */
export function replacementOf(unit: string, program: string): Question {
  const command = sh`process=/proc/$(${checked(systemctl(sh`show ${unit} -p MainPID --value`))})
    if [ ! "$process/exe" -ef ${program} ] && [ "$(cat "$process/cmdline" | tr '\\0' '\\n' | head -n 1)" = ${program} ] &&
      running=$(cksum 2>/dev/null < "$process/exe") && [ "$running" != "$(cat ${program} | cksum)" ]
    then echo Replaced=yes; fi`;
  return searchFor(`the program of ${unit}`, command);
}

export function serviceStateOf(service: Service): Question {
  const isAsRecorded = sh`[ "$(${fingerprintCommand(service)})" = "$(cat ${startRecord(service)})" ]`;
  const isCurrent = service.hasOtherStarter ? sh`${isAsRecorded} || { ${hasReadItsFiles(service)}; }` : isAsRecorded;
  const { subject, command } = unitStateOf(service.unit);
  const unverified = sh`[ ! -e ${unverifiedMark(service.unit)} ] || echo Unverified=yes`;
  const replaced = service.programs.map((program) => replacementOf(service.unit, program).command);
  return searchFor(subject, script([checked(command), sh`${isCurrent} || echo Stale=yes`, ...replaced, unverified]));
}

export function parseServiceState(output: string): ServiceState {
  const properties = parseAssignments(output);
  const replaced = properties.has('Replaced');
  return {
    ...parseUnitState(output),
    stale: replaced || properties.has('Stale'),
    replaced,
    unverified: properties.has('Unverified'),
  };
}

export async function readServiceState(host: HostReader, service: Service): Promise<ServiceState> {
  return parseServiceState(await readAnswer(host, serviceStateOf(service)));
}

/** The state once the forecast's files are written. A file that is merely put back as it was needs no restart. */
export async function foreseeServiceState(
  { name, remote }: NamedHost<HostReader>,
  service: Service,
  state: ServiceState,
  forecast: Forecast | undefined,
): Promise<ServiceState> {
  const upcoming = forecast?.among(name, [...service.programs, ...service.configuration]);
  if (!upcoming?.size) return state;
  const readers = service.configuration.map(
    (path) => sh`${printUpcoming(upcoming, path)} | grep -aHv --label=${path} ${ignoredLines(service)};`,
  );
  const isSame = sh`[ "$(${fingerprintCommand(service, sh`${readers}`)})" = "$(cat ${startRecord(service)})" ] && echo same`;
  const stale =
    state.replaced === true ||
    service.programs.some((path) => upcoming.has(path)) ||
    (await readAnswer(remote, searchFor(`the files of ${service.unit}`, isSame), { isSecret: true })) === '';
  return { ...state, stale, upcoming: [...upcoming.keys()] };
}

/** Completes "restart it: ...". */
export function whyStale({ upcoming, replaced }: ServiceState): string | undefined {
  if (upcoming) return `${upcoming.join(', ')} will have changed`;
  return replaced ? 'its program was replaced while it ran' : undefined;
}

export async function enableUnit(target: NamedHost, unit: string): Promise<void> {
  await mustRun(target, `enable ${unit}`, sh`systemctl enable --quiet ${unit}`);
}

/** Stops the service if it runs and asks systemd to start it, without waiting for it to be ready. */
export async function restartService(target: NamedHost, service: Service): Promise<void> {
  const { unit } = service;
  await mustRun(
    target,
    `start ${unit}`,
    script([
      sh`set -e`,
      // Enabling reloads systemd's configuration too.
      sh`systemctl enable --quiet ${unit}`,
      sh`systemctl stop ${unit}`,
      sh`systemctl reset-failed ${unit} 2>/dev/null || true`,
      noteStart(service),
      sh`date +%s.%N > ${startTimeFile(unit)}`,
      service.beforeStart,
      sh`systemctl start --no-block ${unit}`,
    ]),
  );
}

/** Names a unit that is not running, with the log line that says why. */
export async function describeDeadUnit(
  { name, remote }: NamedHost<HostReader>,
  unit: string,
  state: UnitState,
): Promise<Finding> {
  // With --since, -n alone would give the oldest lines.
  const command = sh`{ journalctl --sync; since=$(cut -c1-17 ${startTimeFile(unit)}); } 2>/dev/null
    journalctl -u ${unit} -b -o cat --reverse -n 400 \${since:+--since=@$since}`;
  const { journal } = await tryReading(remote, { journal: outputOf(`the log of ${unit}`, command) });
  const log = journal instanceof Unread ? [] : lastFailedRun(nonEmptyLines(journal).reverse());
  const lastLines = journal instanceof Unread ? [journal.sentence] : log.slice(state.phase === 'stopped' ? -1 : -5);
  const fatal = state.phase === 'stopped' ? undefined : firstFatalLine(log);
  const ending =
    state.phase === 'stopped' ? 'is stopped' : `died${state.exitStatus ? ` with status ${state.exitStatus}` : ''}`;
  return finding({
    code: 'unit-failed',
    subject: subjectNamed(unit),
    hosts: [name],
    message: `${unit} on ${name} ${ending}${fatal ? `: ${fatal}` : ''}`,
    evidence: fatal ? [fatal] : lastLines,
    fix: `Mend that cause and run apply again. The whole log: journalctl -u ${unit} on ${name}.`,
  });
}

/** For waits: gives a test that throws as soon as the unit has died since the watch began. */
export function watchUnit(host: NamedHost<HostReader>, unit: string): () => Promise<UnitState> {
  let restartsAtFirst: number | undefined;
  return async () => {
    const state = await readUnit(host, unit);
    restartsAtFirst ??= state.restarts;
    if (!isAlive(state) || state.restarts > restartsAtFirst) {
      throw new FindingsError([await describeDeadUnit(host, unit, state)]);
    }
    return state;
  };
}
