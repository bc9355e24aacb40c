import type { Arguments, ArgumentSpecs } from '../../../engine/argument-spec.js';
import { fileAttributeArguments } from '../../support/file-attributes.js';

export const fileArguments = {
  path: { type: 'path', required: true, aliases: ['dest', 'name'] },
  state: { type: 'str', choices: ['absent', 'directory', 'file', 'hard', 'link', 'touch'] },
  src: { type: 'path' },
  recurse: { type: 'bool', default: false },
  force: { type: 'bool', default: false },
  follow: { type: 'bool', default: true },
  modification_time: { type: 'str' },
  modification_time_format: { type: 'str', default: '%Y%m%d%H%M.%S' },
  access_time: { type: 'str' },
  access_time_format: { type: 'str', default: '%Y%m%d%H%M.%S' },
  _diff_peek: { type: 'str' },
  ...fileAttributeArguments,
} as const satisfies ArgumentSpecs;

export type FileRequest = Arguments<typeof fileArguments>;
