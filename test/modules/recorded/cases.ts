import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

export const HERE = fileURLToPath(new URL('.', import.meta.url));
export const SUITES = readdirSync(join(HERE, 'cases')).map((file) => file.replace('.yml', ''));

const GIT_IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'test'],
    [`GIT_${role}_EMAIL`, 'test@example.org'],
    [`GIT_${role}_DATE`, '2020-01-01T00:00:00Z'],
  ]),
);

/** Return values that depend on the machine, the user or the moment, or that the engine adds. */
const VOLATILE =
  /^(_ansible.*|action|invocation|diff|exception|warnings|deprecations|std(out|err)_lines|start|end|delta|[acm]time|[ug]id|owner|group|(pw|gr)_name|inode|dev|blocks|block_size|nlink|size|extract_results|secontext)$/;

/**
 * A case is one task, written `MODULE: ARGUMENTS`, in a folder of its own for which `@` stands. `given` is a script
 * that fills the folder, `check` asks for check mode, and `repeats` says that a second run changes something again.
 * `unlike` lists return values in which tsprov is known to differ, and `gnuOnly` leaves a case out under busybox.
 */
export function casesOf(suite: string) {
  const cases = parse(readFileSync(join(HERE, 'cases', `${suite}.yml`), 'utf8'));
  return Object.entries<Record<string, unknown>>(cases).map(
    ([name, { given = [], check = false, repeats = false, unlike = [], gnuOnly = false, ...task }]) => {
      const [module, args] = Object.entries(task)[0];
      const prepare = (folder: string) => {
        mkdirSync(folder, { recursive: true });
        execFileSync('sh', ['-ec', [given].flat().join('\n')], {
          cwd: folder,
          env: { ...process.env, ...GIT_IDENTITY },
        });
        return JSON.parse(JSON.stringify(args).replaceAll('@', folder));
      };
      return { name, module, check, repeats, unlike, gnuOnly, prepare };
    },
  );
}

function tree(folder: string, prefix = ''): [string, string][] {
  return readdirSync(folder)
    .filter((name) => !/^\.(git|o|p)$|\.(tgz|zip)$/.test(name))
    .sort()
    .flatMap((name): [string, string][] => {
      const path = join(folder, name);
      const status = lstatSync(path);
      const mode = (status.mode & 0o7777).toString(8);
      if (status.isSymbolicLink()) return [[prefix + name, `-> ${readlinkSync(path)}`]];
      if (status.isDirectory()) return [[`${prefix}${name}/`, mode], ...tree(path, `${prefix}${name}/`)];
      const bytes = readFileSync(path);
      const content = bytes.length > 200 ? createHash('sha1').update(bytes).digest('hex') : bytes.toString('latin1');
      return [[prefix + name, `${mode} ${content}`]];
    });
}

/** What is compared: the stable return values and all that is in the folder. */
export function observe(folder: string, module: string, result: Record<string, unknown>) {
  const stable = (key: string, value: unknown) => {
    if (key === 'files' && Array.isArray(value))
      return value.toSorted((a, b) => ((a.path ?? a) < (b.path ?? b) ? -1 : 1));
    return VOLATILE.test(key) ? undefined : value;
  };
  const flags = {
    changed: Boolean(result.changed),
    failed: result.failed || undefined,
    skipped: result.skipped || undefined,
  };
  // Where these modules say `src`, Ansible names its temporary file.
  const src = ['copy', 'unarchive', 'assemble', 'get_url'].includes(module) ? undefined : result.src;
  const text = JSON.stringify({ result: { ...result, ...flags, src }, files: 0 }, stable).replace(
    /"files":0}$/,
    () => `"files":${JSON.stringify(Object.fromEntries(tree(folder)))}}`,
  );
  return JSON.parse(text.replaceAll(folder, '@').replace(/\.\d+\.\d{4}-\d\d-\d\d@[\d:]+~/g, '.BACKUP~'));
}
