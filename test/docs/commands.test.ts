import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { splitShellWords } from '../../src/values/shell-words.js';
import { needProgram } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';
import { commandsIn, documentedCommands } from './commands.js';
import { commandsFor, distinct, placeOf } from './places.js';
import { mustRun, providePlaybooks, readersEnvironment } from './shell.js';

/**
 * The command line refuses the first flag that it does not know, and then runs nothing. If that is the one added here,
 * it knows all before. It is there twice, in case a flag takes the first for its value.
 */
async function assertParsed(line: string) {
  const words = splitShellWords(line.replace(/ (--|\||>|&&|;) .*|\).*/, '')).slice(1);
  if (words.some((word) => ['help', '--help', '--version'].includes(word))) return;
  const { stderr } = await tsprov([...words, '--the-end', '--the-very-end'], { cwd: scratchFiles({}) });
  assert.match(stderr, /^error: unknown (option|command) '--the-end'/);
}

describe('the commands of the manual', function () {
  this.timeout(120_000);
  const commands = documentedCommands();

  it('are found in blocks, sentences and tables', () => {
    const page = [
      'Run `tsprov plan`, not `tsprov_waive` or `plan`. | `A=1 npm test \\| cat` |',
      ...['```sh', '# a comment', 'tsprov apply \\', "  -e 'a=b # c'   # why", '', 'whoami', '```'],
      ...['  ```console', '  $ tsprov status', '  tsprov can use this.', '  ```'],
    ];
    assert.deepEqual(
      commandsIn('a.md', page.join('\r\n')).map(({ source, text }) => `${source} ${text}`),
      [
        'a.md:1 tsprov plan',
        'a.md:1 A=1 npm test | cat',
        "a.md:4 tsprov apply -e 'a=b # c'",
        'a.md:7 whoami',
        'a.md:10 tsprov status',
      ],
    );
    assert.throws(() => commandsIn('a.md', '\n```\nwhoami\n```'), /a\.md:2: give the block a language/);
  });

  it('each have a place to run, or a reason, in test/docs/places.ts', () => {
    assert.deepEqual(
      commands.filter((command) => !placeOf(command)),
      [],
    );
  });

  it('name only scripts and tests that exist', () => {
    const { scripts } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
    for (const { text, source } of commands) {
      for (const [, name] of text.matchAll(/\bnpm run (?:--\S+ )*(\S+)/g))
        assert.ok(scripts[name], `${source}: ${name}`);
      for (const [file] of text.matchAll(/(?<=^|\s)(test|scripts|\.ci)\/[\w/.-]+/g))
        assert.ok(existsSync(packageFile(file)), `${source}: ${file}`);
    }
  });

  describe('that need no hosts', () => {
    for (const { text, source } of commandsFor('offline')) {
      it(`${text} (${source})`, async () => {
        const cwd = scratchFiles({ 'ansible.cfg': '[defaults]\ninventory = hosts.yaml' });
        mkdirSync(join(cwd, '.config/fish/completions'), { recursive: true });
        const writesInventory = text.startsWith('tsprov init');
        if (!writesInventory) cpSync(packageFile('inventory-samples/three-nodes'), cwd, { recursive: true });
        providePlaybooks(text, cwd);
        const shell = text.includes('completion zsh') ? 'zsh' : 'bash';
        await needProgram(shell);
        const options = { cwd, env: readersEnvironment({ HOME: cwd }) };
        const output = await mustRun(text, options, shell);

        const [, target] = / > (?:~\/)?(\S+)/.exec(text) ?? [];
        if (target) assert.ok(statSync(join(cwd, target)).size > 0);
        else if (text.startsWith('eval')) await mustRun(`${text}; typeset -f _tsprov`, options, shell);
        else if (writesInventory) await mustRun('tsprov validate -i "$(find . -maxdepth 2 -name hosts.yaml)"', options);
        else assert.notEqual(output, '');
      });
    }
  });

  describe('that do not run here, and are only parsed,', () => {
    for (const command of distinct(commands.filter((each) => placeOf(each) !== 'offline'))) {
      const { text, source } = command;
      const place = placeOf(command);
      const why = typeof place === 'object' ? `never run, as ${place.notRun}` : 'run by a longer suite';
      it(`${text} (${source}; ${why})`, async () => {
        await mustRun('bash -n -c "$LINE"', { env: { ...process.env, LINE: text } });
        for (const [call] of text.matchAll(/(?<=^|[ (])tsprov .*?(?= && | \| |$)/g)) await assertParsed(call);
      });
    }

    it('would fail for a wrong command, flag or value', async () => {
      const wrong = ['aply', 'certs renw', 'lab upp', 'plan --exitcode', 'lab up --dir', 'lab up --kind vm'];
      for (const words of wrong) await assert.rejects(assertParsed(`tsprov ${words}`), words);
    });
  });
});
