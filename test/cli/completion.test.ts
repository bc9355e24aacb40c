import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { candidates, subcommandsIn } from '../../src/cli/completion/candidates.js';
import { sh } from '../../src/transport/command.js';
import { readersEnvironment } from '../docs/shell.js';
import { needProgram } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

describe('completion', function () {
  this.timeout(300_000);
  const cwd = scratchFiles({});
  const env = readersEnvironment({ HOME: cwd });
  const shells = {
    bash: (words: string[]) =>
      sh`eval "$(tsprov completion bash)"; COMP_WORDS=(${words}); COMP_CWORD=${words.length - 1}; _tsprov; echo "\${COMPREPLY[@]}"`,
    zsh: (words: string[]) =>
      sh`eval "$(tsprov completion zsh)"; compadd() { echo \${(P)2} }; words=(${words}); CURRENT=${words.length}; $_comps[tsprov]`,
    fish: (words: string[]) => sh`tsprov completion fish | source; complete -C ${words.join(' ')}`,
  };
  const cases = {
    'tsprov pla': 'plan playbook',
    'tsprov apply -i x --prof': '--profile',
    'tsprov lab up --kind ': 'node ssh systemd',
    'tsprov etcd snapshot --ju': '--junit',
    'tsprov completion ': 'bash fish zsh',
  };
  for (const [shell, script] of Object.entries(shells)) {
    it(`works in ${shell}`, async () => {
      await needProgram(shell);
      for (const [line, expected] of Object.entries(cases)) {
        const output = String(execFileSync(shell, ['-c', script(line.split(' ')).text], { cwd, env }));
        assert.equal(output.trim().split(/\s+/).sort().join(' '), expected);
      }
    });
  }

  it('leaves the value of a flag to the shell', async () => {
    assert.equal((await tsprov(['completion', '--for', 'lab', 'up', '--dir', ''])).stdout, '');
  });
});

describe('--help', () => {
  /** Checks a command, or else each of its subcommands, and counts the examples. */
  async function checkExamples(path: string[]): Promise<number> {
    const help = (await tsprov([...path, '--help'])).stdout;
    const examples = help.split(/^Examples?:$/m)[1]?.match(/\btsprov [^|>#)\n]*/g) ?? [];
    const subcommands = subcommandsIn(help);
    for (const example of examples) {
      const words = example.replace(/'.*'/, '').split(' -- ')[0].split(' ').slice(1);
      const own = subcommands.length > 0 ? (await tsprov([...words.slice(0, 2), '--help'])).stdout : help;
      const known = candidates(['-'], () => own);
      assert.deepEqual(
        words.filter((word) => /^-./.test(word) && !known.includes(word.split('=')[0])),
        [],
        example,
      );
    }
    let count = examples.length;
    for (const name of count > 0 ? [] : subcommands) count += await checkExamples([...path, name]);
    assert.notEqual(count, 0, `tsprov ${path.join(' ')} has no example`);
    return count;
  }

  it('of every command has examples, whose flags exist', async function () {
    this.timeout(300_000);
    assert.ok((await checkExamples([])) > 20);
  });
});
