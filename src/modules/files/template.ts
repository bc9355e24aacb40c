import { statSync } from 'node:fs';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import { withoutStalling } from '../../template/effects.js';
import type { RenderFileOptions } from '../../template/templar.js';
import { digestsOf, findControllerFile } from '../support/controller-file.js';
import { encodingNamed } from '../support/encodings.js';
import { placeFile, placementArguments, readDestination } from './copy/place-file.js';

export const templateModule = defineModule({
  name: 'ansible.builtin.template',
  summary: 'Renders a Jinja template and puts the result on the host.',
  listsDiffs: true,
  arguments: {
    src: { type: 'path', required: true },
    ...placementArguments,
    output_encoding: { type: 'str', default: 'utf-8' },
    newline_sequence: { type: 'str', default: '\\n' },
    trim_blocks: { type: 'bool', default: true },
    lstrip_blocks: { type: 'bool', default: false },
    block_start_string: { type: 'str' },
    block_end_string: { type: 'str' },
    variable_start_string: { type: 'str' },
    variable_end_string: { type: 'str' },
    comment_start_string: { type: 'str' },
    comment_end_string: { type: 'str' },
  },

  firstReads: (args, context) => readDestination(args.src, args, context),

  async inspect(args, context) {
    const { templar } = context;
    const newlineSequence = args.newline_sequence.replace('\\r', '\r').replace('\\n', '\n');
    if (!['\n', '\r', '\r\n'].includes(newlineSequence)) {
      throw new ModuleFailure('newline_sequence needs to be one of: \\n, \\r or \\r\\n');
    }
    const path = findControllerFile(templar.files, 'templates', args.src);
    const options: RenderFileOptions = {
      variables: new Map([
        ['template_path', args.src],
        ['template_destpath', args.dest],
      ]),
      newlineSequence,
      trimBlocks: args.trim_blocks,
      lstripBlocks: args.lstrip_blocks,
      blockStart: args.block_start_string,
      blockEnd: args.block_end_string,
      variableStart: args.variable_start_string,
      variableEnd: args.variable_end_string,
      commentStart: args.comment_start_string,
      commentEnd: args.comment_end_string,
    };
    const text = await withoutStalling(() => templar.renderFile(path, options), context.signal);
    const content = encodingNamed(args.output_encoding || 'utf-8').encode(text);
    const mode = args.mode === 'preserve' ? statSync(path).mode & 0o7777 : undefined;
    return placeFile({ path, content, ...(await digestsOf(content)), mode }, args, context);
  },
});
