import { InputError } from '../../core/errors.js';
import { nearestName } from '../../core/nearest.js';
import type { SourcePosition } from '../../core/source.js';
import { unparsable } from '../errors.js';
import { readHostLine, readVariableLine } from './ini-lines.js';
import type { Source } from './source.js';

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
const CHILD = /^([^:\]\s]+)\s*(?:#.*)?$/;

/** A group that a section refers to before any section declares it. */
interface Undeclared {
  readonly section: string;
  readonly position: SourcePosition;
  readonly parents: { readonly name: string; readonly position: SourcePosition }[];
}

export function readIniInventory(text: string, source: Source): void {
  const reader = new IniReader(source);
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const line = written.trim();
    if (line !== '' && !/^[#;]/.test(line)) reader.readLine(line, { file: source.path, line: index + 1 });
  }
  reader.finish();
}

class IniReader {
  private group = 'ungrouped';
  private kind = 'hosts';
  private readonly undeclared = new Map<string, Undeclared>();

  constructor(private readonly source: Source) {}

  readLine(line: string, position: SourcePosition): void {
    const [, group, kind = 'hosts'] = SECTION.exec(line) ?? [];
    if (group !== undefined) return this.openSection(group, kind, position);
    if (line.startsWith('[') && line.endsWith(']')) {
      const fix = 'Write [name], [name:vars] or [name:children], without blanks.';
      throw unparsable(`${line} is no valid section`, position, fix);
    }
    if (this.kind === 'hosts') this.addHosts(line, position);
    else if (this.kind === 'children') this.addChild(line, position);
    else this.source.inventory.addGroup(this.group, readVariableLine(line, position));
  }

  finish(): void {
    for (const [name, { section, position }] of this.undeclared) {
      const declared = this.source.inventory.groupNames().filter((known) => !this.undeclared.has(known));
      const nearest = nearestName(name, declared);
      const declare = `a section [${name}], which may be empty.`;
      const isHost = this.source.inventory.hasHost(name);
      const hint = isHost
        ? `${name} is a host, not a group. Move it, or add `
        : nearest && `Did you mean ${nearest}? Or add `;
      throw new InputError(`Section [${section}] refers to the undefined group ${name}`, {
        position,
        code: 'group-undefined',
        fix: (hint ?? 'Add ') + declare,
      });
    }
  }

  private openSection(written: string, kind: string, position: SourcePosition): void {
    if (!['hosts', 'children', 'vars'].includes(kind)) {
      throw unparsable(`Section [${written}:${kind}] has an unknown type`, position, 'Use :vars or :children.');
    }
    const { inventory } = this.source;
    const name = inventory.validGroupName(written);
    const waiting = this.undeclared.get(name);
    if (kind === 'vars' && !waiting && !inventory.hasGroup(name)) {
      this.undeclared.set(name, { section: `${name}:vars`, position, parents: [] });
    }
    inventory.addGroup(name, undefined, waiting?.position ?? position);
    if (kind !== 'vars' && waiting) {
      for (const parent of waiting.parents) inventory.addChild(parent.name, name, parent.position);
      this.undeclared.delete(name);
    }
    [this.group, this.kind] = [name, kind];
  }

  private addHosts(line: string, position: SourcePosition): void {
    const { pattern, variables, comment } = readHostLine(line, position);
    for (const name of this.source.addHosts(pattern, this.group, variables, position)) {
      if (comment) this.source.inventory.host(name)?.comments.push({ text: comment, position });
    }
  }

  private addChild(line: string, position: SourcePosition): void {
    const [section, written] = [`${this.group}:children`, CHILD.exec(line)?.[1]];
    if (written === undefined) {
      throw unparsable(`Expected a group name in [${section}]`, position, 'Write one group on each line.');
    }
    const { inventory } = this.source;
    const name = inventory.validGroupName(written);
    if (inventory.hasGroup(name)) {
      inventory.addChild(this.group, name, position);
    } else {
      const waiting = this.undeclared.get(name) ?? { section, position, parents: [] };
      waiting.parents.push({ name: this.group, position });
      this.undeclared.set(name, waiting);
    }
  }
}
