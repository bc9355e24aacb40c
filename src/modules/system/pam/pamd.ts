import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { convergeText, readTextState } from '../../support/converge-file.js';
import { joinPath } from '../../support/list-tree.js';
import { checkControl, editService, splitArguments } from './pam-service.js';

const TYPES = ['account', 'auth', 'password', 'session'].flatMap((type) => [type, `-${type}`]);
const NEW_RULE = ['new_type', 'new_control', 'new_module_path'];

export const pamdModule = defineModule({
  name: 'community.general.pamd',
  summary: "Changes, adds or removes the rules of a PAM service's file.",
  arguments: {
    name: { type: 'str', required: true },
    type: { type: 'str', required: true, choices: TYPES },
    control: { type: 'str', required: true },
    module_path: { type: 'str', required: true },
    new_type: { type: 'str', choices: TYPES },
    new_control: { type: 'str' },
    new_module_path: { type: 'str' },
    module_arguments: { type: 'str[]' },
    state: {
      type: 'str',
      default: 'updated',
      choices: ['absent', 'before', 'after', 'args_absent', 'args_present', 'updated'],
    },
    path: { type: 'path', default: '/etc/pam.d' },
    backup: { type: 'bool', default: false },
  },
  requiredIf: [
    ['state', 'before', NEW_RULE],
    ['state', 'after', NEW_RULE],
    ['state', 'args_present', ['module_arguments']],
    ['state', 'args_absent', ['module_arguments']],
  ],
  async inspect(args, { host }) {
    const { new_type, new_control, new_module_path, module_arguments } = args;
    if (new_control) checkControl(new_control);
    if (/[\s#]/.test(new_module_path ?? '')) throw new ModuleFailure('new_module_path must be one word, without a #');
    const given = module_arguments?.flatMap((text) => splitArguments(text.replace(/\s*=\s*(?=[^\s=]+(\s|$))/g, '=')));
    if (given?.some((argument) => /[\r\n#]|\\$/.test(argument)))
      throw new ModuleFailure('module_arguments cannot hold a line break or a #, or end in a backslash');
    const wanted = {
      ...(new_type && { type: new_type }),
      ...(new_control && { control: new_control }),
      ...(new_module_path && { module: new_module_path }),
      ...(given && { arguments: given }),
    };
    if (/before|after/.test(args.state) && !(new_control && new_module_path))
      throw new ModuleFailure(`state is ${args.state}, so new_control and new_module_path cannot be empty`);

    const state = await readTextState(host, joinPath(args.path, args.name));
    if (state.text === undefined)
      throw new ModuleFailure(`Unable to open/read PAM module file ${state.path}: it does not exist`);
    const target = { type: args.type, control: args.control, module: args.module_path };
    const { text, count } = editService(state.text, { state: args.state, target, wanted });
    const plan = convergeText(state, text, { backup: args.backup }, ({ backupFile }) => ({
      backupdest: backupFile ?? '',
    }));
    return { ...plan, result: { change_count: count, backupdest: '' } };
  },
});
