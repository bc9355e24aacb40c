import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, messageOf } from '../core/errors.js';
import { quote } from '../transport/command.js';
import { labArtifacts } from './artifacts/index.js';
import { engineTraits, type Engine } from './engine.js';
import { ensureEngine } from './ensure-engine.js';
import { groupVariables } from './group-variables.js';
import { hostImage } from './image/host-image.js';
import { preloadedTemplate } from './image/preloaded.js';
import { inventoryFiles, writeInventory } from './inventory-files.js';
import { Lab } from './lab.js';
import { labDirectory, labShape, type LabOptions, type LabShape } from './options.js';
import { checkMachine } from './prerequisites.js';
import { requirePrograms } from './programs.js';
import { labId, readRecord, writeRecord, type LabRecord } from './record.js';
import { containersOf, labLabels, removeAbandonedLabs, removeLabResources } from './containers/removal.js';
import { chooseRoute, type Route } from './route.js';
import { startHosts } from './containers/start-hosts.js';

/**
 * Builds whatever image and artifacts are missing, starts bare hosts, and writes their inventory.
 * If the same lab is in `dir` already, its hosts are kept. After a failure nothing is left running.
 */
export async function createLab(options: LabOptions): Promise<Lab> {
  const shape = labShape(options);
  const dir = labDirectory(options.dir);
  const earlier = readRecord(dir);
  if (!earlier) refuseToOverwrite(dir);
  await makeFolder(dir);

  const route = options.route ?? (await chooseRoute(options));
  const engine = await ensureEngine(route, options);
  await removeAbandonedLabs(engine);
  const id = labId(dir);
  const existing = (await containersOf(engine, id)).length;
  if (earlier?.id === id && existing > 0) {
    requireSameLab(dir, earlier, existing, shape);
    return boot(new Lab(dir, earlier, engine), options);
  }
  try {
    await removeLabResources(engine, id);
    return await boot(new Lab(dir, await build(engine, { id, dir, shape, route }, options), engine), options);
  } catch (error) {
    await removeLabResources(engine, id);
    throw error;
  }
}

interface LabPlan {
  readonly id: string;
  readonly dir: string;
  readonly shape: LabShape;
  readonly route: Route;
}

async function build(engine: Engine, { id, dir, shape, route }: LabPlan, options: LabOptions): Promise<LabRecord> {
  const traits = await engineTraits(engine);
  await requirePrograms({ 'ssh-keygen': 'openssh-client' }, options);
  const kubernetes = shape.kind === 'node';
  if (kubernetes && traits.dataDir) checkMachine(shape.nodes, traits.dataDir, options);
  const request = { ...shape, kubernetes, architecture: traits.architecture };
  const artifacts = shape.kind === 'ssh' ? undefined : await labArtifacts(route, request, options);
  const image = await hostImage(engine, shape, route, options);
  const hostsAre = traits.isRootless ? 'rootless containers' : 'containers';
  const stock = { ...request, variables: groupVariables(artifacts, hostsAre) };
  const disks = artifacts && options.preloaded ? await preloadedTemplate(engine, image, stock, options) : { image };

  // Should this process be killed, the record of an earlier lab must not pass for these hosts.
  await writeRecord(dir, { id, shape, hosts: [], gateway: '' });
  const { hosts, gateway, template } = await startHosts(engine, {
    id,
    dir,
    shape,
    ...disks,
    labels: labLabels(id, options.temporary ?? false),
    privileged: traits.allowsPrivileged,
    publishPorts: options.publishPorts ?? !traits.routable,
    online: route === 'publishers',
    signal: options.signal,
  });
  // A host that replaces one is blank.
  const record = {
    id,
    shape,
    hosts,
    gateway,
    template: { ...template, image, sharedImages: undefined },
    kubectl: artifacts?.kubectl,
  };
  await writeRecord(dir, record);
  const { address, api } = hosts.find(({ name }) => name === shape.groups.controlPlane[0]) ?? hosts[0]!;
  const variables = groupVariables(artifacts, hostsAre, api.address === address ? undefined : api);
  await writeInventory(dir, hosts, shape.groups, variables);
  return record;
}

async function boot(lab: Lab, { emit, signal }: LabOptions): Promise<Lab> {
  emit?.({ type: 'waiting', pending: 'sshd on every host' });
  if (signal) setMaxListeners(Infinity, signal);
  await Promise.all(lab.hosts.map(({ name }) => lab.start(name, signal)));
  return lab;
}

async function makeFolder(dir: string): Promise<void> {
  try {
    await mkdir(dir, { recursive: true });
  } catch (error) {
    throw new InputError(`the lab's folder cannot be made: ${messageOf(error)}`, { fix: 'choose another folder' });
  }
}

function refuseToOverwrite(dir: string): void {
  const file = inventoryFiles.map((name) => join(dir, name)).find((path) => existsSync(path));
  if (file === undefined) return;
  throw new InputError('this file is not from a lab, and the lab would overwrite it', {
    position: { file },
    fix: 'give the lab a folder of its own',
  });
}

function requireSameLab(dir: string, { shape, hosts }: LabRecord, existingHosts: number, wanted: LabShape): void {
  const fix = `remove it first with: tsprov lab down --dir ${quote(dir)}`;
  if (existingHosts !== hosts.length) throw new InputError(`the lab in ${dir} is incomplete`, { fix });
  if (JSON.stringify(shape) === JSON.stringify(wanted)) return;
  throw new InputError(`${dir} holds a different lab (${shape.nodes} of kind '${shape.kind}')`, { fix });
}
