// Dials from a host with nothing but bash, so that neither Python nor TCP forwarding in sshd is needed.
import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { readAnswer } from '../../transport/probe.js';
import { outputOf } from '../../transport/question.js';
import type { Endpoint } from '../spec/addresses/endpoints.js';

export interface Dial extends Endpoint {
  /** `connect` sends nothing, `tcp` sends the payload and waits for an answer, and `udp` sends `word`. */
  readonly kind: 'connect' | 'tcp' | 'udp';
  readonly word?: string;
}

export type DialOutcome =
  /** `error` is the system's words, such as "Connection refused". */
  | { readonly kind: 'failed'; readonly error: string }
  /** Nothing came back. */
  | { readonly kind: 'dropped' }
  /** The connection opened, but full-sized packets did not get through. */
  | { readonly kind: 'stalled' }
  /** The other end took the payload, and closed without a word or kept still. */
  | { readonly kind: 'closed' | 'silent' }
  /** `listener` and `source` are what one of tsprov's listeners said. */
  | { readonly kind: 'passed'; readonly listener?: string; readonly source?: string };

export const TOKEN = 'tsprov-probe';
/** Longer than a jumbo frame. It is one TLS record, which a real service reads to its end before it refuses it. */
export const PAYLOAD_BYTES = 5 + 0x3f3f;
const PAYLOAD = `printf '\\026\\003\\001\\077\\077%${PAYLOAD_BYTES - 5}s'`;

/** Long enough for the second try of a packet that was lost by chance. */
const PATIENCE_SECONDS = 1.25;
const MORE_SECONDS_PER_DIAL = 0.01;
const DIALS_AT_ONCE = 128;
const MOST_WAITS = 8;

/** Defines a function that prints the line of `ss` for a descriptor. */
export const SOCKET_OF = 'socket_of() { ss -Htne | grep -w "ino:$(stat -Lc %i /dev/fd/9)"; } 9<&$1';

/**
 * A server that hangs still acknowledges what it is sent, so only the path can leave bytes unsent. A busy host may be
 * late to dial or to read. So a dial counts as dropped only once the kernel has had to send it again, and an answer as
 * stalled only if none of it waits to be read.
 */
const DIALLER = `
patience=$1; shift
${SOCKET_OF}
attempt() {
  echo began
  if [ $1 = udp ]; then exec 3>"/dev/udp/$2/$3"; else exec 3<>"/dev/tcp/$2/$3"; fi || exit
  echo open
  case $1 in
    udp) for try in 1 2; do printf '${TOKEN} %s %1000s\\n' "$4" '' >&3 || exit; done ;;
    tcp)
      exec 2>/dev/null
      ${PAYLOAD} | timeout 5 dd bs=${PAYLOAD_BYTES} iflag=fullblock status=none >&3
      IFS= read -r -t $patience -d ';' -n 300 reply <&3
      if [ $? -gt 128 ]; then
        read -r _ _ unsent _ < <(socket_of 3)
        [ "\${unsent:-0}" = 0 ] && echo silent || echo stalled
      elif [[ $reply =~ ^${TOKEN}\\ [[:print:]]*$ ]]; then
        timeout $patience head -c ${PAYLOAD_BYTES} <&3 >/dev/null
        [ $? = 124 ] && ! read -t 0 <&3 && echo stalled || echo "$reply"
      elif [ -z "$reply" ]; then echo closed
      fi ;;
  esac
}
was_sent_again() { ss -Htno state syn-sent "dport = :$1" | grep -qv ',0)'; }
dial() {
  exec 4< <(attempt "\${@:2}" 2>&1)
  read -r _ <&4
  line= rest=
  for ((waits = 1; ; waits++)); do
    read -r -t $patience part <&4; status=$?; line+=$part
    [ $status -gt 128 ] || { read -r -d '' rest <&4; break; }
    if [ $waits = ${MOST_WAITS} ] || was_sent_again $4; then kill $!; line=dropped; break; fi
  done
  echo "$1 \${line:-dropped} \${rest//$'\\n'/ }"
}
for ((index = 0; $# > 0; index++)); do
  dial $index "$1" "$2" "$3" "$4" &
  shift 4
  (((index + 1) % ${DIALS_AT_ONCE})) || wait
done
wait`;

/** Makes all the dials side by side, in one round trip. An outcome is undefined if the host could not try. */
export async function dialFrom(remote: HostReader, dials: readonly Dial[]): Promise<(DialOutcome | undefined)[]> {
  if (dials.length === 0) return [];
  const patience = PATIENCE_SECONDS + MORE_SECONDS_PER_DIAL * Math.min(dials.length, DIALS_AT_ONCE);
  const list = dials.flatMap(({ kind, address, port, word = '-' }) => [kind, address, port, word]);
  const dialler = sh`bash --norc -c ${DIALLER} dial ${patience.toFixed(2)} ${list}`;
  const output = await readAnswer(remote, outputOf('the outcome of its test connections', dialler));
  const reports = new Map(Array.from(output.matchAll(/^(\d+) (.*)$/gm), ([, index, text]) => [Number(index), text!]));
  return dials.map((_, index) => (reports.has(index) ? parseDialReport(reports.get(index)!) : undefined));
}

export function parseDialReport(report: string): DialOutcome {
  if (report.startsWith('dropped')) return { kind: 'dropped' };
  const error = /(?:connect|socket|write error): ([A-Z][a-z ]+?)(?: \S+:|\s*$)/.exec(report)?.[1];
  if (error || !report.startsWith('open')) return { kind: 'failed', error: error ?? report.trim() };
  const word = report.trim().split(' ').at(-1);
  const [, listener, source] = new RegExp(`${TOKEN} (\\S+) (\\S+)`).exec(report) ?? [];
  if (word === 'stalled' || word === 'silent' || word === 'closed') return { kind: word };
  return { kind: 'passed', ...(listener && { listener }), ...(source && source !== '-' && { source }) };
}

export function isRefusal(outcome: DialOutcome | undefined): boolean {
  return outcome?.kind === 'failed' && outcome.error === 'Connection refused';
}

/** Whether packets get from the host to each endpoint and back: a refusal proves that as well as a connection. */
export async function areReachable(remote: HostReader, endpoints: readonly Endpoint[]): Promise<boolean[]> {
  const outcomes = await dialFrom(
    remote,
    endpoints.map((endpoint) => ({ ...endpoint, kind: 'connect' })),
  );
  return outcomes.map((outcome) => outcome?.kind === 'passed' || isRefusal(outcome));
}
