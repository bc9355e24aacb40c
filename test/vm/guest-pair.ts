import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { writeInventory } from '../../src/lab/inventory-files.js';
import { hostKeyFile } from '../../src/lab/keys.js';
import { labGroups } from '../../src/lab/options.js';
import { freeLocalEndpoint } from '../../src/lab/ports.js';
import { cableEnds, debian12, guestDisk } from './guest-disk.js';
import { amd64Machine, Guest } from './guest.js';

export type GuestPair = Awaited<ReturnType<typeof startGuestPair>>;

/** Two guests, `node1` and `node2`, with a cable between them. This machine reaches their SSH and API ports. */
export async function startGuestPair(packages: readonly string[]) {
  const cable = await freeLocalEndpoint();
  const system = { ...debian12, packages: [...debian12.packages, ...packages] };
  const guests: Guest[] = [];
  const hosts = [];
  const down = () => Promise.all(guests.map((guest) => guest.down()));
  try {
    // One after the other: QEMU does not try its end of the cable twice.
    for (const [index, { mac, address }] of cableEnds.entries()) {
      const card = `socket,model=virtio-net-pci,mac=${mac},${index === 0 ? 'listen' : 'connect'}=127.0.0.1:${cable.port}`;
      const api = await freeLocalEndpoint();
      const options = [...amd64Machine.options, '-nic', card];
      const guest = await Guest.start({}, { ...amd64Machine, api, options, disk: (lab) => guestDisk(lab, system) });
      guests.push(guest);
      hosts.push({ name: `node${index + 1}`, address, api, ssh: guest.ssh, guest });
    }
    const { dir, inventory } = guests[0]!;
    await writeHosts(dir, hosts);
    const host = (name: string) => hosts.find((candidate) => candidate.name === name)!;
    return {
      ...{ dir, inventory, hosts, host, down, gateway: '127.0.0.1' },
      output: (name: string, script: string) => host(name).guest.output(script),
      reach: (ports: readonly string[]) => Promise.all(guests.map((guest) => guest.reach(ports))),
    };
  } catch (error) {
    await down();
    throw error;
  }
}

/** Makes the first guest's folder describe both. They boot one disk, so they share a host key. */
async function writeHosts(dir: string, hosts): Promise<void> {
  for (const suffix of ['', '.pub']) await cp(hostKeyFile(dir, 'node1') + suffix, hostKeyFile(dir, 'node2') + suffix);
  const lab = parse(await readFile(join(dir, 'group_vars/all/lab.yml'), 'utf8'));
  await writeInventory(dir, hosts, labGroups(['node1', 'node2']), { lab });
}
