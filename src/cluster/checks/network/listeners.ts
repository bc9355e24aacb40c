// Short-lived listeners that stand in for the services that are not installed yet. They touch no file.
import { sh, type Command } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { nonEmptyLines, readSections } from '../../../transport/probe.js';
import { hintFrom, outputOf } from '../../../transport/question.js';
import { COPY_FROM_SOCKET } from '../../../transport/shell/relay.js';
import { plainAddress, PROBE_KEEPER_NAME } from '../../hosts/listeners.js';
import { PAYLOAD_BYTES, SOCKET_OF, TOKEN } from '../../hosts/reach.js';
import { hostPort, type Endpoint } from '../../spec/addresses/endpoints.js';

export interface Listener extends Endpoint {
  readonly protocol: 'tcp' | 'udp';
  /** Tells each caller the address that it seems to come from. */
  readonly tellsSource: boolean;
}

export interface Listening {
  readonly started: readonly Listener[];
  /** Ends them. Gives the datagrams that came, or undefined if the listeners had gone before. */
  stop(expectedDatagrams: readonly string[]): Promise<ReadonlySet<string> | undefined>;
}

const LONGEST_LIFE_SECONDS = 120;

/** Takes a whole payload, says who it is, and sends one back. */
const RESPONDER = `
read -r -N ${PAYLOAD_BYTES} _ || exit
source=-
if [ "$2" = true ]; then ${SOCKET_OF}; read -r _ _ _ _ source _ < <(socket_of 0); fi
printf '${TOKEN} %s %s;' "$1" "$source"
printf '%${PAYLOAD_BYTES}s'`;

/**
 * Leads the listeners' process group, and ends it when the shell that started it has gone, which is when the
 * controller has. What a UDP listener receives stays in the pipe whose descriptor is printed.
 * Without --norc, a bash whose input is a socket reads ~/.bashrc.
 */
const KEEPER = `
owner=$1 responder=$2 name=$3; shift 3
trap 'kill 0' EXIT
echo $$
while [ $# -gt 0 ]; do
  if [ $1 = udp ]; then exec {log}< <(exec systemd-socket-activate -d -l "$2" "$BASH" --norc -c 'exec ${COPY_FROM_SOCKET}' 2>&1)
  else exec {log}< <(exec systemd-socket-activate -a --inetd -l "$2" "$BASH" --norc -c "$responder" - "$name" $3 2>&1); fi
  logs+=("$1 $log"); shift 3
done
for entry in "\${logs[@]}"; do
  log=\${entry#* }
  read -r -t 10 -u $log line
  case $line in 'Listening on'*) echo $log ;; *) echo - ;; esac
  if [ \${entry% *} = tcp ]; then cat <&$log >/dev/null & fi
done
exec >/dev/null
while kill -0 $owner && [ $SECONDS -lt ${LONGEST_LIFE_SECONDS} ]; do sleep 0.1; done`;

/** Prints what has come until the expected number has, or nothing more does and nothing is queued. */
const COLLECTOR = `
pipe=$1 port=$2 left=$3
declare -A seen
exec <"$pipe"
for try in 1 2 3 4 5 6 7 8 9 10; do
  while [ $left -gt 0 ] && read -r -t 0.25 token word _; do
    [ "$token" = ${TOKEN} ] && [ -z "\${seen[$word]}" ] && seen[$word]=1 && left=$((left - 1)) && echo "$word"
  done
  [ $left -gt 0 ] && ss -Hlun "sport = :$port" | grep -qv '^[A-Z]* *0 ' || break
done`;

/** A listener whose port is taken is left out. */
export async function startListeners(
  remote: HostReader,
  name: string,
  wanted: readonly Listener[],
): Promise<Listening> {
  if (wanted.length === 0) return { started: [], stop: () => Promise.resolve(new Set()) };
  const list = wanted.flatMap((listener) => [listener.protocol, hostPort(listener), String(listener.tellsSource)]);
  const keeper = sh`setsid bash --norc -c ${KEEPER} ${PROBE_KEEPER_NAME} $$ ${RESPONDER} ${name} ${list}`;
  const start = sh`echo "$(SYSTEMD_LOG_TARGET=console SYSTEMD_LOG_LEVEL=info ${keeper} </dev/null 2>/dev/null &)"`;
  const { output } = await readSections(remote, { output: outputOf('whether its test listeners started', start) });
  const [pid = '', ...descriptors] = nonEmptyLines(output);
  const started = wanted.filter((_, index) => /^\d+$/.test(descriptors[index] ?? ''));
  const collect = (listener: Listener, expected: readonly string[]): Command => {
    const pipe = `/proc/${pid}/fd/${descriptors[wanted.indexOf(listener)]}`;
    const count = expected.filter((word) => word.endsWith(`>${hostPort(listener)}`)).length;
    return sh`bash --norc -c ${COLLECTOR} - ${pipe} ${listener.port} ${count};`;
  };
  return {
    started,
    async stop(expected) {
      const collectors = started.filter(({ protocol }) => protocol === 'udp').map((udp) => collect(udp, expected));
      const { received } = await readSections(remote, {
        received: hintFrom(
          'what its test listeners received',
          sh`grep -q ${PROBE_KEEPER_NAME} ${`/proc/${pid}/cmdline`} && { ${collectors} kill -TERM ${`-${pid}`}; echo alive; }`,
        ),
      });
      return received === '' && started.length > 0 ? undefined : new Set(nonEmptyLines(received));
    },
  };
}

/** The word that a datagram carries, by which its arrival is told. */
export function datagramWord(sender: string, target: Endpoint): string {
  return `${sender}>${hostPort(target)}`;
}

export interface Socket extends Endpoint {
  readonly inode: string;
}

/** The TCP ports that something listens on. */
export const LISTENING_SOCKETS = outputOf('the listening ports', sh`ss -Hltne`);

export function parseListeningSockets(output: string): Socket[] {
  const rows = output.matchAll(/^\S+\s+\d+\s+\d+\s+(\S+):(\d+)\s.*\bino:(\d+)/gm);
  return Array.from(rows, ([, address = '', port, inode = '']) => ({
    address: plainAddress(address),
    port: Number(port),
    inode,
  }));
}
