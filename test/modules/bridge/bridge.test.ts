// Against an installation made up for the test. test/kubespray/ compares with a real one.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { defineModule } from '../../../src/engine/module.js';
import { play } from '../../engine/support.js';
import { needProgram } from '../../support/programs.js';
import { inputError, scratchFiles } from '../../support/scratch-files.js';

const INSTALLATION = {
  'bin/ansible': `#!/bin/sh
echo 'ansible [core 2.99.0]'
echo "  ansible python module location = \${0%/bin/ansible}/site/ansible"`,
  'site/ansible/module_utils/basic.py': `import json, sys
ARGS = json.load(sys.stdin)['ANSIBLE_MODULE_ARGS']
def reply(**result): print(json.dumps(result))`,
  'site/ansible/module_utils/unused.py': '',
  'site/ansible/config/ansible_builtin_runtime.yml': `plugin_routing:
  modules: {moved: {redirect: some.tools.tell}}
  module_utils: {gone.away: {redirect: some.tools.words}}`,
  'site/ansible_collections/some/tools/meta/runtime.yml': `plugin_routing:
  modules:
    dropped: {tombstone: {warning_text: Use tell.}}
    circle: {redirect: some.tools.circle}`,
  'site/ansible_collections/some/tools/plugins/module_utils/words.py': 'WORD = "found"',
  'site/ansible_collections/some/tools/plugins/modules/tell.py': `from ansible.module_utils.basic import reply
from ansible.module_utils.gone.away import WORD
reply(msg=WORD)`,
  'site/ansible_collections/some/tools/plugins/modules/acts.py': '',
  'site/ansible_collections/some/tools/plugins/action/acts.py': '',
  'site/ansible_collections/some/tools/plugins/modules/windows.py': '',
  'site/ansible_collections/some/tools/plugins/modules/windows.ps1': '',
};

const moduleSaying = (expression: string) => ({
  'library/mine.py': `import os, sys\nfrom ansible.module_utils.basic import ARGS, reply\nreply(msg=${expression})`,
});

const tasks = (...lines: string[]) => `- hosts: h1\n  tasks:\n${lines.map((line) => `    - ${line}\n`).join('')}`;

describe('modules that import support code', () => {
  const { PATH } = process.env;
  const putFirstOnPath = (files: Record<string, string>) => (process.env.PATH = `${scratchFiles(files)}/bin:${PATH}`);
  before(() => needProgram('python3'));
  beforeEach(() => putFirstOnPath(INSTALLATION));
  afterEach(() => (process.env.PATH = PATH));

  it('are found beside ansible-core, and through its redirects', async () => {
    const { messageOf } = await play(tasks('{name: full, some.tools.tell: {}}', '{name: short, moved: {}}'));
    assert.deepEqual([messageOf('full'), messageOf('short')], ['found', 'found']);
  });

  it('get only the code that they import, and leave nothing behind', async () => {
    const temporary = scratchFiles({});
    const files = moduleSaying('sorted(os.listdir(sys.path[0] + "/ansible/module_utils"))');
    const { messageOf } = await play(tasks(`{name: t, mine: {}, environment: {TMPDIR: ${temporary}}}`), { files });
    assert.deepEqual([messageOf('t'), readdirSync(temporary)], [['__init__.py', 'basic.py'], []]);
  });

  it('get their arguments on no command line, in no environment and in no file', async () => {
    const source = `import glob, os, sys
from ansible.module_utils.basic import ARGS, reply
places = ["/proc/%s/%s" % (pid, part) for pid in ("self", os.getppid()) for part in ("cmdline", "environ")]
places += glob.glob(sys.path[0] + "/**/*.*", recursive=True)
reply(msg=[ARGS["key"], [place for place in places if ARGS["key"].encode() in open(place, "rb").read()]])`;
    const { messageOf } = await play(tasks('{name: t, mine: {key: s3cr3t}}'), { files: { 'library/mine.py': source } });
    assert.deepEqual(messageOf('t'), ['s3cr3t', []]);
  });

  it('are not misled by Python files in the working folder', async () => {
    const files = { ...moduleSaying('"ran"'), 'json.py': 'raise SystemExit(9)', 'ansible/__init__.py': '' };
    assert.equal((await play(tasks('{name: t, mine: {}}'), { files })).messageOf('t'), 'ran');
  });

  it('are told of check mode and no_log', async () => {
    const files = moduleSaying('[ARGS["_ansible_check_mode"], ARGS["_ansible_no_log"]]');
    const playbook = tasks('{mine: {}, no_log: true, register: r}', '{name: t, debug: {msg: "{{ r.msg }}"}}');
    assert.deepEqual((await play(playbook, { files, checkMode: true })).messageOf('t'), [true, true]);
  });

  it("use the delegate's interpreter", async () => {
    const files = {
      ...moduleSaying('os.environ.get("WHOSE")'),
      'host_vars/h2.yml': 'ansible_python_interpreter: env WHOSE=h2 python3',
    };
    assert.equal((await play(tasks('{name: t, mine: {}, delegate_to: h2}'), { files })).messageOf('t'), 'h2');
  });

  it('pass over a Python that does not start', async () => {
    const files = { ...moduleSaying('"ran"'), shim: '#!/bin/sh\nexit 127' };
    const task = '{name: t, mine: {}, vars: {ansible_interpreter_python_fallback: [./shim, python3]}}';
    assert.equal((await play(tasks(task), { files })).messageOf('t'), 'ran');
  });

  for (const setting of [
    'ansible_python_interpreter: /no/python',
    'ansible_interpreter_python_fallback: [/no/python]',
  ]) {
    it(`name the host that has no Python: ${setting}`, async () => {
      const { messageOf } = await play(tasks(`{name: t, mine: {}, vars: {${setting}}}`), { files: moduleSaying('1') });
      assert.match(messageOf('t'), /mine needs python on h1, which has no \/no\/python.*ansible_python_interpreter/);
    });
  }

  it('are refused, with file and line, where ansible-core does not work', async () => {
    putFirstOnPath({ 'bin/ansible': '#!/bin/sh\necho broken >&2; exit 1' });
    const { messageOf, events } = await play(tasks('{name: t, mine: {}}'), { files: moduleSaying('1') });
    assert.match(messageOf('t'), /needs ansible-core, but `ansible --version` says: broken\nat .*site.yml:3\nInstall/);
    assert.match(events.find(({ type }) => type === 'warning').message, /needs ansible-core/);
  });

  const refusals = [
    ['some.tools.acts: {}', /Python action plugin .*\nat .*site.yml:3/],
    ['debug: {}', /Python action plugin .*action_plugins\/debug.py.*\nat .*site.yml:3/],
    ['some.tools.windows: {}', /PowerShell\nat .*site.yml:3/],
  ];
  for (const [task, message] of refusals) {
    it(`leave what needs the controller's Python to a refusal: ${task}`, async () => {
      const files = { 'action_plugins/debug.py': '', 'vars_plugins/mine.py': '' };
      const { messageOf, everything } = await play(tasks(`{name: t, ${task}}`), { files });
      assert.match(messageOf('t'), message);
      assert.match(everything, /mine.py is left out: tsprov runs no vars plugin/);
    });
  }

  it('are not looked for if the caller has given a module of that name', async () => {
    const module = defineModule({
      name: 'moved',
      summary: '',
      arguments: {},
      inspect: async () => ({ result: { msg: 'given' } }),
    });
    const { messageOf } = await play(tasks('{name: t, moved: {}}'), { modules: { moved: async () => module } });
    assert.equal(messageOf('t'), 'given');
  });

  it('stop the run before it starts if they are removed or unknown', async () => {
    await assert.rejects(play(tasks('some.tools.dropped:')), inputError('site.yml:3', /removed.*Use tell/));
    await assert.rejects(play(tasks('some.tools.circle:')), inputError('site.yml:3', /couldn't resolve/));
  });
});
