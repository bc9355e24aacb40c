import PQueue from 'p-queue';
import { HostContainer, type ContainerPlan } from './container.js';
import type { Engine } from '../engine.js';
import { hostKeyFile, keyPairAt, loginKeyFile } from '../keys.js';
import { addressesOn, createNetwork, gatewayOf, type LabNetwork } from './networks.js';
import { hostNames, type ExtraNetwork, type LabShape } from '../options.js';
import { freeLocalEndpoint } from '../ports.js';
import type { HostTemplate, LabHost } from '../record.js';

export interface HostsRequest extends Pick<ContainerPlan, 'image' | 'sharedImages' | 'labels' | 'privileged'> {
  readonly id: string;
  readonly dir: string;
  readonly shape: LabShape;
  readonly publishPorts: boolean;
  /** Whether the hosts get working DNS. */
  readonly online: boolean;
  readonly signal?: AbortSignal | undefined;
}

interface Networks {
  readonly main: LabNetwork;
  readonly extra: readonly (LabNetwork & ExtraNetwork)[];
}

/** Creates the networks and starts the containers, without waiting for them to boot. */
export async function startHosts(
  engine: Engine,
  request: HostsRequest,
): Promise<{ hosts: LabHost[]; gateway: string; template: HostTemplate }> {
  const { shape, image, sharedImages, labels, privileged, signal } = request;
  const networks = await createNetworks(engine, request);
  const gateway = gatewayOf(networks.main);
  const nameservers = request.online ? await engineNameservers(engine, request.image) : [gateway];
  const template = { image, sharedImages, labels, privileged, nameservers };
  // Made before the hosts, which all read it at once.
  await keyPairAt(loginKeyFile(request.dir));

  const queue = new PQueue({ concurrency: 8 });
  const starts = hostNames(shape.nodes).map((name, index) =>
    queue.add(async () => {
      signal?.throwIfAborted();
      const host = await placeHost(request, networks, name, index);
      await startHost(engine, request, template, host);
      return host;
    }),
  );
  // A container that is still being created would escape the clean-up after another's failure.
  await Promise.allSettled(starts);
  return { hosts: await Promise.all(starts), gateway, template };
}

/** Creates and starts a blank container on the lab's networks, with that host's addresses and key. */
export async function startHost(
  engine: Engine,
  { id, dir, shape }: Pick<HostsRequest, 'id' | 'dir' | 'shape'>,
  template: HostTemplate,
  host: LabHost,
): Promise<void> {
  const { address, address6, networks } = host;
  const extra = Object.entries(networks).map(([name, addresses]) => ({ network: networkName(id, name), ...addresses }));
  await new HostContainer(engine, {
    ...template,
    host,
    kind: shape.kind,
    attachments: [{ network: networkName(id), address, address6 }, ...extra],
    hostKey: await keyPairAt(hostKeyFile(dir, host.name)),
    authorizedKey: (await keyPairAt(loginKeyFile(dir))).publicKey,
  }).start();
}

/** The engine numbers a host's interfaces in the order of these names. */
function networkName(id: string, extra?: string): string {
  return extra === undefined ? `tsprov-${id}` : `tsprov-${id}-${extra}`;
}

async function createNetworks(engine: Engine, { id, shape, labels }: HostsRequest): Promise<Networks> {
  const main = await createNetwork(engine, networkName(id), shape.ipv6, labels);
  const extra = [];
  for (const network of shape.networks) {
    extra.push({ ...network, ...(await createNetwork(engine, networkName(id, network.name), shape.ipv6, labels)) });
  }
  return { main, extra };
}

async function placeHost(
  { id, publishPorts }: HostsRequest,
  { main, extra }: Networks,
  name: string,
  index: number,
): Promise<LabHost> {
  const joined = extra.filter(({ hosts }) => hosts?.includes(name) ?? true);
  const { address, address6 } = addressesOn(main, index);
  return {
    name,
    container: `tsprov-${id}-${name}`,
    address,
    address6,
    ssh: publishPorts ? await freeLocalEndpoint() : { address, port: 22 },
    api: publishPorts ? await freeLocalEndpoint() : { address, port: 6443 },
    etcd: publishPorts ? await freeLocalEndpoint() : { address, port: 2379 },
    networks: Object.fromEntries(joined.map((network) => [network.name, addressesOn(network, index)])),
  };
}

/** On its default network the engine gives a container real resolvers, never a loopback address. */
async function engineNameservers(engine: Engine, image: string): Promise<string[]> {
  const container = await engine.createContainer({ Image: image, Cmd: ['cat', '/etc/resolv.conf'], Tty: true });
  try {
    await container.start();
    await container.wait();
    const resolvConf = String(await container.logs({ stdout: true }));
    return Array.from(resolvConf.matchAll(/^nameserver\s+(\S+)/gm), (match) => match[1]!);
  } finally {
    await container.remove({ force: true });
  }
}
