// Makes the planned connections between the real hosts, and records what became of each.
import { isIP } from 'node:net';
import { readAnswer } from '../../../transport/probe.js';
import { lookUp } from '../../hosts/addresses/lookup.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { plainAddress } from '../../hosts/listeners.js';
import { dialFrom, isRefusal, type Dial, type DialOutcome } from '../../hosts/reach.js';
import { allFinished } from '../../hosts/wait.js';
import { arrivalAddress, type Connection, type Service } from './connections.js';
import { datagramWord, LISTENING_SOCKETS, parseListeningSockets } from './listeners.js';
import { startListeners, type Listener, type Listening, type Socket } from './listeners.js';
import { groupBy } from '../../../core/group-by.js';

export interface Attempt extends Connection {
  /** The address that was dialled; undefined if the name did not resolve. */
  readonly dialled: string | undefined;
  /** Undefined if it could not be tried: IP in IP, or a UDP port that the pod network holds already. */
  readonly outcome: DialOutcome | undefined;
  /** What was on the target's port all the while: a listener of ours, another program, or nothing. */
  readonly server: 'listener' | 'program' | 'none';
}

/** One host's part, once it is ready to dial and be dialled. */
interface Station {
  readonly listening: Listening;
  readonly sockets: readonly Socket[];
  readonly names: ReadonlyMap<string, readonly string[]>;
}

const INSTALLED: Readonly<Record<Service, 'etcd' | 'apiServer' | 'kubelet'>> = {
  'etcd-peer': 'etcd',
  'etcd-client': 'etcd',
  api: 'apiServer',
  kubelet: 'kubelet',
  'pod-network': 'kubelet',
};

function listenerFor(connection: Connection): Listener | undefined {
  const { service, protocol, port, to, family } = connection;
  // An installed service may start at any moment, and must find its port free.
  if (!to || port === undefined || protocol === 'ipip' || to.survey.installed[INSTALLED[service]]) return undefined;
  const address = service === 'api' ? { 4: '0.0.0.0', 6: '::' }[family] : arrivalAddress(to, connection);
  return { protocol, address, port, tellsSource: service === 'etcd-peer' };
}

function isFor(connection: Connection, { address, port }: Socket | Listener): boolean {
  return (
    port === connection.port && ['*', '0.0.0.0', '::', arrivalAddress(connection.to!, connection)].includes(address)
  );
}

async function readSockets({ remote }: ClusterHost): Promise<Socket[]> {
  return parseListeningSockets(await readAnswer(remote, LISTENING_SOCKETS));
}

async function prepare(
  host: ClusterHost,
  incoming: readonly Connection[],
  outgoing: readonly Connection[],
  mayListen: boolean,
): Promise<Station> {
  const wanted = new Map(incoming.flatMap((one) => listenerFor(one) ?? []).map((one) => [JSON.stringify(one), one]));
  const dialledNames = new Set(outgoing.map(({ address }) => address.value).filter((value) => !isIP(value)));
  const names = await lookUp(host.remote, 'ahosts', [...dialledNames]);
  const listening = await startListeners(host.remote, host.name, mayListen ? [...wanted.values()] : []);
  const isCovered = incoming.every((one) => listening.started.some((listener) => isFor(one, listener)));
  return { listening, names, sockets: isCovered ? [] : await readSockets(host) };
}

function resolve({ address, to, family }: Connection, { names }: Station): string | undefined {
  if (isIP(address.value)) return address.value;
  const answers = names.get(address.value) ?? [];
  const own = to?.addresses.binds.find(({ value }) => answers.includes(value))?.value;
  return own ?? answers.find((answer) => isIP(answer) === family) ?? answers[0];
}

function serverOf(connection: Connection, station: Station | undefined): Attempt['server'] {
  if (station?.listening.started.some((listener) => isFor(connection, listener))) return 'listener';
  const isServed = connection.protocol === 'tcp' && station?.sockets.some((socket) => isFor(connection, socket));
  return isServed ? 'program' : 'none';
}

function dialOf({ protocol, port, from, dialled, server }: Attempt): Dial | undefined {
  if (dialled === undefined || port === undefined) return undefined;
  const endpoint = { address: dialled, port };
  if (protocol === 'tcp') return { ...endpoint, kind: 'tcp' };
  return server === 'listener' ? { ...endpoint, kind: 'udp', word: datagramWord(from.name, endpoint) } : undefined;
}

export async function dial(host: ClusterHost, attempts: readonly Attempt[]): Promise<Attempt[]> {
  const outcomeOf = new Map<Attempt, DialOutcome | undefined>();
  async function dialEach(some: readonly Attempt[]): Promise<void> {
    const outcomes = await dialFrom(
      host.remote,
      some.map((attempt) => dialOf(attempt)!),
    );
    some.forEach((attempt, index) => outcomeOf.set(attempt, outcomes[index]));
  }
  await dialEach(attempts.filter(dialOf));
  // A server that is ending or busy can leave one connection hanging. A path that loses large packets does so every time.
  await dialEach(attempts.filter((attempt) => outcomeOf.get(attempt)?.kind === 'stalled'));
  return attempts.map((attempt) => ({ ...attempt, outcome: outcomeOf.get(attempt) }));
}

/** Ends a host's listeners and settles what only the receiving side knows. Undefined if they did not last. */
async function settle(
  host: ClusterHost,
  station: Station,
  attempts: readonly Attempt[],
): Promise<Attempt[] | undefined> {
  const wordOf = (attempt: Attempt): string | undefined =>
    attempt.outcome?.kind === 'passed' ? dialOf(attempt)?.word : undefined;
  const received = await station.listening.stop(attempts.flatMap((attempt) => wordOf(attempt) ?? []));
  if (!received) return undefined;
  // A service that is restarting refuses by itself.
  const isInDoubt = ({ server, outcome }: Attempt): boolean => server === 'program' && isRefusal(outcome);
  const later = attempts.some(isInDoubt) ? await readSockets(host) : [];
  const lasted = later.filter(({ inode }) => station.sockets.some((socket) => socket.inode === inode));
  return attempts.map((attempt): Attempt => {
    const word = wordOf(attempt);
    if (word && !received.has(word)) return { ...attempt, outcome: { kind: 'dropped' } };
    const hasGone = isInDoubt(attempt) && !lasted.some((socket) => isFor(attempt, socket));
    return hasGone ? { ...attempt, server: 'none' } : attempt;
  });
}

/** Three round trips on each host: listen, dial, stop. */
export async function prove(
  connections: readonly Connection[],
  mayListen: boolean,
  onDialling?: () => void,
  tries = 2,
): Promise<Attempt[]> {
  const [incoming, outgoing] = [groupBy(connections, ({ to }) => to), groupBy(connections, ({ from }) => from)];
  const hosts = [...new Set([...outgoing.keys(), ...incoming.keys()])].filter((host) => host !== undefined);
  const prepared = await allFinished(
    hosts.map((host) => prepare(host, incoming.get(host) ?? [], outgoing.get(host) ?? [], mayListen)),
  );
  const stations = new Map(hosts.map((host, index) => [host, prepared[index]!]));
  const dialling = allFinished(
    Array.from(outgoing, ([host, own]) => {
      const attempts = own.map((connection) => ({
        ...connection,
        dialled: resolve(connection, stations.get(host)!),
        server: serverOf(connection, connection.to && stations.get(connection.to)),
        outcome: undefined,
      }));
      return dial(host, attempts);
    }),
  );
  onDialling?.();
  const byTarget = groupBy((await dialling).flat(), ({ to }) => to);
  const settled = await allFinished(hosts.map((host) => settle(host, stations.get(host)!, byTarget.get(host) ?? [])));
  // Listeners end with the shell that started them, which another check may have used up.
  if (settled.includes(undefined) && tries > 1) return prove(connections, mayListen, onDialling, tries - 1);
  const unsettled = (host: ClusterHost): Attempt[] =>
    (byTarget.get(host) ?? []).map((attempt) => ({ ...attempt, server: 'none' }));
  return [...hosts.flatMap((host, index) => settled[index] ?? unsettled(host)), ...(byTarget.get(undefined) ?? [])];
}

/** The address that the listener saw the caller come from. */
export function seenSource({ outcome }: Attempt): string | undefined {
  return outcome?.kind === 'passed' && outcome.source ? plainAddress(outcome.source.replace(/:\d+$/, '')) : undefined;
}
