import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AnsibleConfig } from '../../core/ansible-config.js';
import { InputError, messageOf } from '../../core/errors.js';
import { dumpJson, parseJson } from '../../values/json.js';
import { isDict, type Dict } from '../../values/value.js';

/** Ansible's `jsonfile` cache: one file a host, which either tool can read. */
export class FactCache {
  private constructor(
    private readonly folder: string,
    private readonly config: AnsibleConfig,
  ) {}

  static from(config: AnsibleConfig): FactCache | undefined {
    if (config.factCaching === 'memory') return undefined;
    if (config.factCachingConnection) return new FactCache(config.factCachingConnection, config);
    throw new InputError('The jsonfile fact cache has no folder', {
      fix: 'Set fact_caching_connection in ansible.cfg.',
    });
  }

  /** An entry that is old, missing or damaged is only a miss. */
  read(host: string): Dict | undefined {
    const seconds = this.config.factCachingTimeout;
    try {
      if (seconds > 0 && Date.now() - statSync(this.path(host)).mtimeMs > seconds * 1000) return undefined;
      const facts = parseJson(readFileSync(this.path(host), 'utf8'));
      return isDict(facts) ? facts : undefined;
    } catch {
      return undefined;
    }
  }

  write(host: string, facts: Dict): void {
    const path = this.path(host);
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(`${path}.${process.pid}`, dumpJson(facts, { indent: 4, sortKeys: true }));
      renameSync(`${path}.${process.pid}`, path);
    } catch (error) {
      const fix = 'Set fact_caching_connection to a folder that you may write to.';
      throw new InputError(`The fact cache cannot be written: ${messageOf(error)}`, { position: { file: path }, fix });
    }
  }

  remove(host: string): void {
    rmSync(this.path(host), { force: true });
  }

  private path(host: string): string {
    return join(this.folder, this.config.factCachingPrefix + host.replaceAll('/', '_'));
  }
}
