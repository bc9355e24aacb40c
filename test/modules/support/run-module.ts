import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { commandModules } from '../../../src/modules/commands/index.js';
import { fileModules } from '../../../src/modules/files/index.js';
import { netModules } from '../../../src/modules/net/index.js';
import { ConnectionPool } from '../../../src/transport/pool.js';
import { toDict, toJson, toValue } from '../../../src/values/plain.js';

const LOADERS = Object.entries({ ...fileModules, ...commandModules, ...netModules });

export function hasProgram(name: string) {
  return spawnSync('sh', ['-c', `command -v ${name}`]).status === 0;
}

function argumentsFor(module, given) {
  const written = typeof given === 'string' ? { [module.freeForm]: given } : given;
  const entries = Object.entries<{ type: string; default?: unknown }>(module.arguments).map(([name, spec]) => {
    const value = written[name] ?? spec.default;
    if (value === undefined) return [name, value];
    return [name, spec.type.endsWith('[]') ? [value].flat() : /raw|dict|list/.test(spec.type) ? toValue(value) : value];
  });
  return Object.fromEntries(entries);
}

/** Runs modules on this machine, in a temporary folder, with its own tools or with busybox's alone. */
export function useLocalHost({ busybox = false, environment = {} } = {}) {
  let pool: ConnectionPool;
  let root: string;
  let umask: number;
  const self = { folder: '', trips: 0, commands: [] as string[], diffs: [], host, run };

  before(function () {
    if (busybox && !hasProgram('busybox')) this.skip();
    umask = process.umask(0o022);
    root = mkdtempSync(join(tmpdir(), 'tsprov-modules-'));
    if (busybox) execFileSync('busybox', ['--install', '-s', root]);
    const PATH = busybox ? root : process.env.PATH;
    pool = new ConnectionPool({ environment: { PATH, HOME: root, ...environment } });
  });
  beforeEach(() => void (self.folder = mkdtempSync(join(root, 'case-'))));
  after(async () => {
    if (!pool) return;
    await pool.close();
    process.umask(umask);
    rmSync(root, { recursive: true });
  });

  function host(through?) {
    const real =
      through ??
      pool.host({
        kind: 'local',
        hostName: 'local',
        directory: root,
        shell: busybox ? join(root, 'sh') : '/bin/sh',
      });
    const counted = (method: 'read' | 'run') => (command, options?) => {
      self.trips++;
      self.commands.push(command.text);
      return real[method](command, options);
    };
    return {
      read: counted('read'),
      run: counted('run'),
      dial: real.dial.bind(real),
      reconnect: real.reconnect.bind(real),
    };
  }

  async function run(
    name: string,
    given,
    { checkMode = false, diffMode = false, templar = {}, through = undefined } = {},
  ) {
    const module = await LOADERS.find(([fullName]) => fullName.endsWith(`.${name}`))![1]();
    const variables = { inventory_hostname: 'local', ansible_connection: 'local', playbook_dir: self.folder };
    const files = { searchPath: [], find: (_, path) => (existsSync(path) ? path : undefined), read: readFileSync };
    const context = {
      hostName: 'local',
      host: host(through),
      templar: { files, variable: (variable) => variables[variable], ...templar },
      checkMode,
      diffMode,
      signal: new AbortController().signal,
      emit() {},
    };
    Object.assign(self, { trips: 0, commands: [] });
    try {
      const { result, apply, diffs } = await module.inspect(argumentsFor(module, given), context as never);
      Object.assign(self, { diffs });
      const applied = checkMode ? undefined : await apply?.(context.host);
      return toJson(toDict({ changed: Boolean(apply), ...result, ...applied })) as Record<string, never>;
    } catch (error) {
      // Loaded as the modules load it: under tsx a static import here would be a second copy of the class.
      const { ModuleFailure } = await import('../../../src/engine/module.js');
      if (!(error instanceof ModuleFailure)) throw error;
      return toJson(toDict({ changed: false, ...error.result, failed: true, msg: error.message })) as Record<
        string,
        never
      >;
    }
  }
  return self;
}
