import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { ownAccount } from '../core/account.js';
import { decodeText } from '../core/text-file.js';
import { currentDateTime, PyDateTime } from '../values/datetime.js';
import { clockAt } from '../values/time/calendar.js';
import { TemplateString, trustedText, type Dict, type Value } from '../values/value.js';
import type { Dialect } from './syntax/dialect.js';
import type { ControllerFiles, RenderFileOptions } from './templar.js';

export function readTemplate(path: string, files: ControllerFiles): string {
  return decodeText(files.read(path), path);
}

/** Finds what `include`, `import` or `extends` names: on the search path, then beside the template `near`. */
export function findIncluded(name: string, near: string | undefined, files: ControllerFiles): string | undefined {
  const parts = name.split('/').filter((part) => part !== '');
  if (parts.length === 0 || parts.includes('..')) return undefined;
  const relative = parts.join('/');
  const beside = near === undefined ? [] : [join(dirname(near), 'templates', relative), join(dirname(near), relative)];
  return (
    files.find('templates', relative) ?? beside.find((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
  );
}

export function dialectFor(options: RenderFileOptions, defaults: Dialect): Dialect {
  // An empty delimiter would match everywhere, so it means the default too.
  return {
    ...defaults,
    blockStart: options.blockStart || defaults.blockStart,
    blockEnd: options.blockEnd || defaults.blockEnd,
    variableStart: options.variableStart || defaults.variableStart,
    variableEnd: options.variableEnd || defaults.variableEnd,
    commentStart: options.commentStart || defaults.commentStart,
    commentEnd: options.commentEnd || defaults.commentEnd,
    trimBlocks: options.trimBlocks ?? defaults.trimBlocks,
    lstripBlocks: options.lstripBlocks ?? defaults.lstripBlocks,
    newlineSequence: options.newlineSequence ?? defaults.newlineSequence,
  };
}

/** `ansible_managed` and the `template_*` variables. */
export function fileVariables(path: string, managedFormat = 'Ansible managed'): Dict {
  const { uid = 0, mtime = new Date(0) } = statSync(path, { throwIfNoEntry: false }) ?? {};
  const host = hostname();
  const owner = (uid === process.getuid?.() && ownAccount().name) || BigInt(uid);
  const modified = new PyDateTime(clockAt(mtime, false));
  const fields: Readonly<Record<string, string>> = { file: path, host, uid: String(owner) };
  // The format may be a template, and a file's name must not become part of that.
  const fill = (field: (name: string) => string): string =>
    managedFormat.replace(/\{(file|host|uid)\}|\{\{|\}\}/g, (match, name?: string) => (name ? field(name) : match[0]!));
  const isTemplate = trustedText(fill(() => '')) instanceof TemplateString;
  const managed = modified.format(
    fill((name) =>
      isTemplate ? `{{ template_${name === 'file' ? 'fullpath' : name} }}` : fields[name]!.replaceAll('%', '%%'),
    ),
  );
  return new Map<Value, Value>([
    ['ansible_managed', isTemplate ? trustedText(managed) : managed],
    ['template_host', host],
    ['template_uid', owner],
    ['template_path', path],
    ['template_fullpath', resolve(path)],
    ['template_destpath', null],
    ['template_mtime', modified],
    ['template_run_date', currentDateTime(false)],
  ]);
}
