import { posix } from 'node:path';
import { ModuleFailure, type Inspection, type ReadContext } from '../../../engine/module.js';
import { script, sh } from '../../../transport/command.js';
import { chownCommand } from '../../support/file-attributes.js';
import { describeFile, stateName } from '../../support/file-status.js';
import { operand } from '../../support/host-path.js';
import { placeLink } from '../../support/place-link.js';
import { entryOf, readPaths, type PathState } from '../../support/read-path.js';
import { planChange } from './change.js';
import type { FileRequest } from './request.js';

function refusal(message: string, { path, status }: PathState, src?: string): ModuleFailure {
  return new ModuleFailure(message, { path, src, ...describeFile(status) });
}

export async function inspectSymbolicLink(request: FileRequest, { host, emit }: ReadContext): Promise<Inspection> {
  const { path, src, follow, force } = request;
  const sources = src === undefined ? [path] : src.startsWith('/') ? [src] : [src, `${posix.dirname(path)}/${src}`];
  const states = await readPaths(host, [path, ...sources], { flags: Boolean(request.attributes) });
  const [state, written, besideLink] = states as [PathState, PathState, PathState?];
  const text = src === undefined ? state.link?.text : written.path;
  if (text === undefined) throw refusal('src is required for creating new symlinks', state);
  const source = besideLink && !text.startsWith('/') ? besideLink : written;
  if (!source.targetStatus && !force && src !== undefined) {
    const message = `src file does not exist, use "force=yes" if you really want to create the link: ${source.path}`;
    throw refusal(message, state, text);
  }
  if (state.status && !state.link && !force) {
    throw refusal(`refusing to convert from ${stateName(state.status)} to symlink for ${state.path}`, state);
  }
  if (follow && !source.targetStatus && (request.mode ?? request.owner ?? request.group) !== undefined) {
    emit({ type: 'warning', message: `${state.path} links to nothing, so no attributes are set: use follow=false` });
  }

  const result = { dest: state.path, src: text };
  const target = follow && source.targetStatus ? entryOf(source, true) : undefined;
  if (state.link?.text === text)
    return planChange({ subject: state, result, adjusted: follow ? target : state }, request);
  const link = sh`${operand(state.path)}`;
  const command = script([
    state.status?.type === 'directory' ? sh`rmdir ${link} || exit` : undefined,
    placeLink('symbolic', text, state.path),
    follow ? undefined : chownCommand(request, link),
  ]);
  const creation = state.link
    ? { command, field: 'src', before: state.link.text, after: text }
    : { command, field: 'state', before: stateName(state.status), after: 'link' };
  return planChange({ subject: state, result, creation, adjusted: target }, request);
}

export async function inspectHardLink(request: FileRequest, { host }: ReadContext): Promise<Inspection> {
  const { path, src = path, force } = request;
  const paths = [path, src, `${path}/${posix.basename(src)}`];
  const states = await readPaths(host, paths, { flags: Boolean(request.attributes) });
  const [named, source, inFolder] = states as [PathState, PathState, PathState];
  const state = named.targetStatus?.type === 'directory' ? inFolder : named;
  const current = stateName(state.status);
  if (request.src === undefined && current !== 'hard')
    throw new ModuleFailure('src is required for creating new hardlinks');
  const result = { dest: state.path, src: request.src === undefined ? null : source.path };
  if (!source.targetStatus) throw new ModuleFailure('src does not exist', result);

  const origin = request.follow ? entryOf(source, true) : source;
  if (state.status?.inode === origin.status?.inode && state.status?.device === origin.status?.device) {
    return planChange({ subject: state, result, adjusted: state }, request);
  }
  if (state.status && !force && current !== 'link') {
    const message =
      current === 'hard'
        ? 'Cannot link, different hard link exists at destination'
        : `Cannot link, ${current} exists at destination`;
    throw new ModuleFailure(message, { ...result, ...describeFile(state.status) });
  }
  const command = placeLink('hard', origin.path, state.path);
  const creation = { command, field: 'state', before: current, after: 'hard' };
  return planChange({ subject: state, result, creation, adjusted: origin }, request);
}
