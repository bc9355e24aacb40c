import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { builtinModules } from '../../../src/modules/index.js';
import { ConnectionPool } from '../../../src/transport/pool.js';
import { connectionSettings } from '../../../src/transport/settings.js';
import { toDict, toJson } from '../../../src/values/plain.js';
import { needProgram } from '../../support/programs.js';

const LOADERS = Object.entries(builtinModules);

/** Runs modules on this machine, in a temporary folder, with its own tools or with busybox's alone. */
export function useLocalHost({ busybox = false, environment = {} } = {}) {
  let pool: ConnectionPool;
  let root: string;
  let umask: number;
  const self = { folder: '', trips: 0, commands: [] as string[], diffs: [], host, run };

  before(async () => {
    if (busybox) await needProgram('busybox');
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

  async function run(name: string, given, { checkMode = false, diffMode = false, templar = {}, through } = {}) {
    const module = await LOADERS.find(([fullName]) => fullName.endsWith(`.${name}`))![1]();
    // Loaded as the modules load them: under tsx a static import here would make a second copy of each class.
    const { ModuleFailure } = await import('../../../src/engine/module.js');
    const { bindArguments } = await import('../../../src/engine/arguments.js');
    const written = typeof given === 'string' ? { [module.freeForm!]: given } : given;
    const variables = { inventory_hostname: 'local', ansible_connection: 'local', playbook_dir: self.folder };
    const files = { searchPath: [], find: (_, path) => (existsSync(path) ? path : undefined), read: readFileSync };
    const context = {
      hostName: 'local',
      host: host(through),
      templar: { files, variable: (variable) => variables[variable], ...templar },
      ownConnection: () => connectionSettings('local', context.templar.variable),
      checkMode,
      diffMode,
      signal: new AbortController().signal,
      emit() {},
    };
    Object.assign(self, { trips: 0, commands: [] });
    try {
      const { result, apply, diffs } = await module.inspect(
        bindArguments(module, toDict(written)).args,
        context as never,
      );
      Object.assign(self, { diffs });
      const applied = checkMode ? undefined : await apply?.(context.host);
      return toJson(toDict({ changed: Boolean(apply), ...result, ...applied })) as Record<string, never>;
    } catch (error) {
      if (!(error instanceof ModuleFailure)) throw error;
      return toJson(toDict({ changed: false, ...error.result, failed: true, msg: error.message })) as Record<
        string,
        never
      >;
    }
  }
  return self;
}
