// A case is one text file: `-- path --` starts a file, and each line of the file `runs` is a command line.
import { execFile } from 'node:child_process';
import { splitShellWords } from '../../src/values/shell-words.js';
import { scratchFiles } from '../support/scratch-files.js';

const DEFAULT_FILES = {
  runs: 'playbook site.yml',
  hosts: '[web]\nh1\nh2\n[db]\nh3\n[all:vars]\nansible_connection=local\nansible_python_interpreter=/usr/bin/python3\n',
  'ansible.cfg': '',
};

/** One fork keeps the hosts' lines in order. */
const SETTINGS = { ANSIBLE_INVENTORY: 'hosts', ANSIBLE_FORKS: '1', ANSIBLE_GATHERING: 'explicit', LANG: 'C.UTF-8' };

export type Program = (subcommand: string) => string[];

function filesOf(text: string): Record<string, string> {
  const files: Record<string, string> = { ...DEFAULT_FILES };
  const parts = text.split(/^-- (\S+) --\n/m).slice(1);
  for (let at = 0; at < parts.length; at += 2) files[parts[at]!] = parts[at + 1]!;
  return files;
}

/** Leaves out what is worded differently on purpose, or differs from run to run. */
function comparable(stdout: string, folder: string): string {
  return stdout
    .replaceAll(folder, '<CASE>')
    .replace(/^\[ERROR\]: [^]*?(?=^(?:fatal|failed): )/gm, '')
    .replace(/^((?:fatal|failed): .*?) => (\{\n[^]*?^\}|\{.*\})$/gm, '$1')
    .replace(/^(An exception occurred|ASYNC |Pausing for|\(ctrl\+C).*\n/gm, '')
    .replace(/^(.*\[\S+ -> [^\s(]+)\(.*?\)/gm, '$1')
    .replace(/ \*{3,}$| +$/gm, '')
    .replace(/^\n/gm, '')
    .replace(/^(NO MORE HOSTS LEFT\n)+/gm, '$1');
}

function run(line: string, program: Program, folder: string): Promise<string> {
  const words = splitShellWords(line);
  const start = words.findIndex((word) => !/^[A-Z_\d]+=/.test(word));
  const assigned = Object.fromEntries(words.slice(0, start).map((word) => word.split(/=(.*)/s, 2)));
  const env = { PATH: process.env.PATH, HOME: folder, ...SETTINGS, ...assigned };
  const [command, ...args] = [...program(words[start]!), ...words.slice(start + 1)];
  return new Promise((resolve) => {
    const child = execFile(command!, args, { cwd: folder, env, timeout: 240_000 }, (_error, stdout) =>
      resolve(`$ ${line}\n${comparable(stdout, folder)}exit ${child.exitCode}\n`),
    );
    child.stdin!.end();
  });
}

/** What the program prints for each of the case's runs, and how it exits. */
export async function transcriptOf(caseText: string, program: Program): Promise<string> {
  const files = filesOf(caseText);
  const folder = scratchFiles(files);
  const transcripts: string[] = [];
  for (const line of files.runs!.trim().split('\n')) transcripts.push(await run(line, program, folder));
  return transcripts.join('\n');
}
