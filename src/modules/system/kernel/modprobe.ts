import { defineModule, ModuleFailure, type Inspection, type ModuleContext } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import { splitShellWords } from '../../../values/shell-words.js';
import { byRunning, combine } from '../../support/combine.js';
import { editTextFile } from '../../support/converge-file.js';
import { checked, probe, readTool, requireTool } from '../../support/system-tools.js';
import { parseMatches, planPersistence, type FileEdit } from './module-persistence.js';

function applyEdits(context: ModuleContext, edits: readonly FileEdit[]): Promise<Inspection[]> {
  return Promise.all(edits.map(({ path, edit }) => editTextFile(context, { path }, (text) => edit(text ?? ''))));
}

export const modprobeModule = defineModule({
  name: 'community.general.modprobe',
  summary: 'Loads or unloads a kernel module, now and at boot.',
  arguments: {
    name: { type: 'str', required: true },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
    params: { type: 'str', default: '' },
    persistent: { type: 'str', default: 'disabled', choices: ['disabled', 'absent', 'present'] },
  },
  async inspect({ name, state, params, persistent }, context) {
    if (!/^\w[\w.:-]*$/.test(name)) throw new ModuleFailure(`'${name}' is not the name of a kernel module`);
    const mentions = sh`grep -sHF -e ${name} /etc/modules-load.d/* /etc/modprobe.d/*`;
    const answers = await probe(context.host, {
      loaded: sh`[ -d /sys/module/${name.replaceAll('-', '_')} ] ||
        grep -qs ${`/${name.replace(/[-_]/g, '[-_]')}\\.ko$`} "/lib/modules/$(uname -r)/modules.builtin"`,
      mentions: persistent === 'disabled' ? undefined : mentions,
    });
    const isLoaded = answers.loaded.exitCode === 0;
    const words = state === 'present' ? ['--', name, ...splitShellWords(params)] : ['-r', '--', name];
    const mustChange = isLoaded !== (state === 'present');
    if (mustChange && context.checkMode)
      checked(requireTool('modprobe', await readTool(context.host, sh`modprobe -n ${words}`)));
    const edits =
      persistent === 'disabled' ? [] : planPersistence(name, params, persistent, parseMatches(answers.mentions.stdout));
    return combine({ name, params, state }, [
      byRunning(mustChange ? sh`modprobe ${words}` : undefined),
      ...(await applyEdits(context, edits)),
    ]);
  },
});
