import { execFileSync, type SpawnOptions } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { needProgram } from './programs.js';
import { scratchFiles } from './scratch-files.js';

const NOBODY = 65534;

/** Someone who is not root, with an empty home, and npm's global folder in it. Under root that is `nobody`. */
export class PlainUser {
  readonly home = scratchFiles({});
  private readonly identity = process.getuid!() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  private npmSettings?: string[][];

  /** For starting a program as this user. npm keeps this machine's registry and headers, and nothing else. */
  in(folder: string): SpawnOptions {
    const setting = (name: string) => String(execFileSync('npm', ['config', 'get', name])).trim();
    this.npmSettings ??= ['registry', 'nodedir']
      .map((name) => [`npm_config_${name}`, setting(name)])
      .filter(([, value]) => value !== 'undefined');
    const adoption = Object.entries(process.env).filter(([name]) => !/^(npm_|XDG_|TSPROV_|SSH_)/i.test(name));
    // npm would stumble over a folder that this user may not read.
    const system = [dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'];
    const env = {
      ...Object.fromEntries([...adoption, ...this.npmSettings]),
      HOME: this.home,
      PATH: [join(this.home, 'global/bin'), ...system].join(delimiter),
      npm_config_prefix: join(this.home, 'global'),
      npm_config_prefer_offline: 'true',
      npm_config_audit: 'false',
    };
    return { ...this.identity, cwd: join(this.home, folder), env };
  }

  /** Hands over all that has been put into the home. */
  own(): void {
    if (this.identity.uid) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, this.home]);
  }

  /** Commits the files of this checkout, as they are now, to a new repository in the home. Gives its git URL. */
  async repository(folder: string): Promise<string> {
    await needProgram('git');
    const names = readdirSync(packageFile('.')).filter((name) => !['.git', 'node_modules', '.demo'].includes(name));
    for (const name of names) cpSync(packageFile(name), join(this.home, folder, name), { recursive: true });
    mkdirSync(join(this.home, 'global/lib'), { recursive: true });
    this.own();
    const commit = 'git init -q && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm all';
    execFileSync('sh', ['-c', commit], this.in(folder));
    return `git+file://${join(this.home, folder)}`;
  }
}
