import { posix } from 'node:path';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import { CONTENT_LIMIT, contentOf, readPath } from '../support/read-path.js';

export const slurpModule = defineModule({
  name: 'ansible.builtin.slurp',
  summary: 'Returns a file of the host in base64.',
  arguments: { src: { type: 'path', required: true, aliases: ['path'] } },

  async inspect({ src }, { host }) {
    const state = await readPath(host, src, { contentUpTo: CONTENT_LIMIT });
    if (state.targetStatus?.type === 'directory') {
      throw new ModuleFailure(`source is a directory and must be a file: ${state.path}`);
    }
    const content = contentOf(state);
    if (!content) {
      const { targetStatus } = await readPath(host, posix.dirname(state.path), { literal: true });
      if (targetStatus && targetStatus.type !== 'directory')
        throw new ModuleFailure(`unable to slurp file: what holds ${state.path} is not a directory`);
      throw new ModuleFailure(`file not found: ${state.path}`);
    }
    return { result: { content: content.toString('base64'), source: state.path, encoding: 'base64' } };
  },
});
