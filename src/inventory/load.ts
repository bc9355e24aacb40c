import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { expandPath } from '../core/config/setting.js';
import { InputError } from '../core/errors.js';
import { isFolder } from '../core/local-paths.js';
import { unparsable } from './errors.js';
import { parseHostAddress } from './host-names.js';
import { Inventory, type InlineInventory, type InventoryOptions } from './inventory.js';
import { readInventoryFile, readYaml } from './sources/file.js';
import { inventoryFilesIn } from './sources/folder.js';
import { Source } from './sources/source.js';

const SYSTEM_INVENTORY = '/etc/ansible/hosts';
/** The `inventory_dir` that Ansible gives the hosts of a comma list. */
const NO_DIRECTORY = 'None';

/** Reads what `-i` names, or else the configured inventory. Throws InputError if any of it cannot be read. */
export async function loadInventory(sources: readonly string[], options: InventoryOptions): Promise<Inventory> {
  return readSources(sources, new Inventory(options));
}

/** Reads the same sources again, as `meta: refresh_inventory` does. */
export async function reloadInventory(inventory: Inventory): Promise<void> {
  const sources = [...inventory.sources];
  inventory.clear();
  await readSources(sources, inventory);
}

async function readSources(sources: readonly string[], inventory: Inventory): Promise<Inventory> {
  const configured = inventory.options.config.inventory.filter((path) => path !== SYSTEM_INVENTORY || existsSync(path));
  const { inline } = inventory.options;
  const names = sources.length > 0 || inline ? sources : configured;
  if (names.length === 0 && !inline) inventory.warn('No inventory was parsed, only implicit localhost is available');

  const read: Source[] = [];
  try {
    if (inline) read.push(await readInline(inline, inventory));
    for (const name of names) read.push(...(await readSource(name, inventory)));
  } catch (error) {
    inventory.python.close();
    if (!(error instanceof InputError) || error.code !== 'input-invalid') throw error;
    throw unparsable(error.message, error.position, error.fix);
  }
  const skipped = read.find(({ firstSkipped }) => firstSkipped)?.firstSkipped;
  if (skipped && inventory.hostCount === 0) throw skipped;
  inventory.reconcile();
  return inventory;
}

async function readSource(name: string, inventory: Inventory): Promise<Source[]> {
  const path = expandPath(name, { base: process.cwd(), cwd: process.cwd(), env: process.env });
  if (!existsSync(path)) {
    if (name.includes(',')) return [readHostList(new Source(inventory, name, NO_DIRECTORY))];
    const fix = /[/\\]/.test(name) ? 'Check the path.' : `Check the path. For a single host, add a comma: -i ${name},`;
    throw unparsable(`The inventory ${path} does not exist`, { file: path }, fix);
  }
  inventory.sources.push(path);
  inventory.directories.push(isFolder(path) ? path : dirname(path));
  return isFolder(path) ? readFolder(path, inventory) : readFiles([path], inventory);
}

/** ansible-core 2.18 skips `.ini` files in a folder and 2.19 reads them, so they count only where nothing else does. */
async function readFolder(folder: string, inventory: Inventory): Promise<Source[]> {
  const files = inventoryFilesIn(folder, inventory);
  if (files.length === 0) {
    inventory.warn(`The folder ${folder} holds no inventory file`, { file: folder });
  }
  if (inventory.options.config.inventoryIgnoreExtensions) return readFiles(files, inventory);

  const [iniFiles, others] = [files.filter(isIni), files.filter((file) => !isIni(file))];
  const hostsBefore = inventory.hostCount;
  const read = await readFiles(others, inventory);
  if (inventory.hostCount === hostsBefore) return [...read, ...(await readFiles(iniFiles, inventory))];
  for (const file of iniFiles) {
    inventory.warn(`${file} is skipped, as in ansible-core 2.18. To read it too, drop its .ini ending.`, { file });
  }
  return read;
}

function isIni(file: string): boolean {
  return file.endsWith('.ini');
}

async function readFiles(files: readonly string[], inventory: Inventory): Promise<Source[]> {
  const sources = files.map((file) => new Source(inventory, file));
  for (const source of sources) await readInventoryFile(source);
  return sources;
}

async function readInline({ json, directory }: InlineInventory, inventory: Inventory): Promise<Source> {
  const source = new Source(inventory, '<inventory>', directory ?? NO_DIRECTORY);
  if (directory !== undefined) inventory.directories.push(directory);
  await readYaml(json, source);
  return source;
}

function readHostList(source: Source): Source {
  source.inventory.sources.push(source.path);
  for (const item of source.path.split(',').map((each) => each.trim())) {
    const address = parseHostAddress(item) ?? { host: item };
    if (item !== '') source.addHost(address, 'ungrouped', undefined, { file: source.path });
  }
  return source;
}
