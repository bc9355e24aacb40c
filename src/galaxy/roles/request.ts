import { InputError } from '../../core/errors.js';
import type { SourcePosition } from '../../core/source.js';
import { Fields, type Located } from '../../playbook/fields.js';
import { versionText } from '../data-files.js';
import { withoutLogins } from '../session.js';

export interface RoleRequest {
  /** The folder that it gets. */
  readonly name: string;
  /** `owner.role` on a Galaxy server, a URL, a file or a repository. */
  readonly source: string;
  readonly isGit: boolean;
  readonly version: string | undefined;
  readonly position: SourcePosition | undefined;
}

interface Written {
  readonly source: string;
  readonly version?: string | undefined;
  readonly name?: string | undefined;
  readonly scm?: string | undefined;
}

/** `SOURCE[,VERSION[,NAME]]`. */
export function roleRequestFromText(text: string, position?: SourcePosition): RoleRequest {
  return complete(splitText(text, position), position);
}

/** An entry of a requirements file, or of a role's `dependencies`, where the other keys are its parameters. */
export function roleRequest(entry: Located): RoleRequest {
  if (typeof entry.value === 'string') return roleRequestFromText(entry.value, entry.position);
  const fields = new Fields(entry, 'a role');
  const name = fields.text('role') ?? fields.text('name');
  const source = fields.text('src') ?? name;
  if (source === undefined) throw fields.error('name', 'This role has no name', 'Give it a name or a src.');
  const inline = splitText(source, entry.position);
  const written = {
    source: inline.source,
    version: versionText(fields) ?? inline.version,
    name: (fields.has('src') ? name : undefined) ?? inline.name,
    scm: fields.text('scm'),
  };
  return complete(written, entry.position);
}

function splitText(text: string, position: SourcePosition | undefined): Written {
  const [source = '', version, name, ...more] = text.split(',').map((part) => part.trim());
  if (source !== '' && more.length === 0) return { source, version: version || undefined, name: name || undefined };
  const fix = 'Write SOURCE, SOURCE,VERSION or SOURCE,VERSION,NAME.';
  throw new InputError(`'${withoutLogins(text)}' does not name a role`, { position, fix });
}

function complete(written: Written, position: SourcePosition | undefined): RoleRequest {
  const [, prefix, source = ''] = /^(?:(git|hg)\+)?(.*)$/s.exec(written.source)!;
  const isRepository = /^https?:\/\/([^/]*@)?github\.com\/(?!.*\.tar\.gz$)|^(git@|git:|ssh:)|\.git\/?$/.test(source);
  const scm = prefix ?? written.scm ?? (isRepository ? 'git' : undefined);
  if (scm !== undefined && scm !== 'git') {
    const fix = 'Use a git repository, or an archive of the role.';
    throw new InputError(`Roles cannot be fetched with ${scm}`, { position, fix });
  }
  const lastPart = /([^/:]*?)(\.git|\.tar\.gz|\.tgz|\.tar)?\/*(\?.*)?$/.exec(source)![1]!;
  const name = written.name ?? (scm || /[/:]|\.(tar\.gz|tgz|tar)$/.test(source) ? lastPart : source);
  return { name, source, isGit: scm === 'git', version: written.version, position };
}
