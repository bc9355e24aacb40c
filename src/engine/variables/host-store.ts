import type { AnsibleConfig } from '../../core/ansible-config.js';
import { assignVariables } from '../../inventory/assign.js';
import type { Dict, Value } from '../../values/value.js';
import type { FactCache } from './fact-cache.js';

/** What a run has learned or been told about one host. */
export interface HostRecord {
  readonly facts: Dict;
  /** From `include_vars`. */
  readonly included: Dict;
  /** From `set_fact` and `register`. */
  readonly set: Dict;
  /** The names in `set` that hold nothing from a host. */
  readonly trusted: Set<Value>;
  /** `ansible_facts`, made when first asked for. */
  namespaced?: Dict | undefined;
}

type Write = (record: HostRecord) => void;

/** Ansible's own mark, so that the two tools can share a fact cache. A task of `setup` does not set it. */
const GATHERED = '_ansible_facts_gathered';

export class HostStore {
  private readonly records = new Map<string, HostRecord>();
  /** Kept by a branch only. */
  private readonly journal: [string, Write][] = [];

  constructor(
    private readonly config: AnsibleConfig,
    private readonly cache: FactCache | undefined,
    private readonly trunk?: HostStore,
  ) {}

  /** A store for a play that overlaps others: it starts from this one, and keeps its own writes apart. */
  branch(): HostStore {
    return new HostStore(this.config, this.cache, this);
  }

  /** Takes over what a branch has written. */
  absorb(branch: HostStore): void {
    for (const [host, write] of branch.journal) write(this.of(host));
  }

  of(host: string): HostRecord {
    let record = this.records.get(host);
    if (!record) {
      const from = this.trunk?.of(host);
      const facts = new Map(from?.facts ?? this.cache?.read(host));
      record = { facts, included: new Map(from?.included), set: new Map(from?.set), trusted: new Set(from?.trusted) };
      this.records.set(host, record);
    }
    return record;
  }

  ansibleFacts(host: string): Dict {
    const record = this.of(host);
    const shortName = (name: Value): Value =>
      typeof name === 'string' ? name.replace(/^ansible_(?!local$)/, '') : name;
    return (record.namespaced ??= new Map(Array.from(record.facts, ([name, value]) => [shortName(name), value])));
  }

  hasFacts(host: string): boolean {
    return this.of(host).facts.has('module_setup');
  }

  hasGathered(host: string): boolean {
    return this.of(host).facts.has(GATHERED);
  }

  noteGathered(host: string): void {
    this.addFacts(host, new Map([[GATHERED, true]]));
  }

  addFacts(host: string, facts: Dict): void {
    this.write(host, (record) => {
      for (const [name, value] of facts) record.facts.set(name, value);
      record.namespaced = undefined;
    });
    this.cache?.write(host, this.of(host).facts);
  }

  clearFacts(host: string): void {
    this.write(host, (record) => {
      record.facts.clear();
      record.namespaced = undefined;
    });
    this.cache?.remove(host);
  }

  include(host: string, variables: Dict): void {
    this.write(host, (record) => assignVariables(record.included, variables, this.config));
  }

  set(host: string, variables: Dict, { fromHost }: { fromHost: boolean }): void {
    this.write(host, (record) => {
      for (const [name, value] of variables) {
        record.set.set(name, value);
        if (fromHost) record.trusted.delete(name);
        else record.trusted.add(name);
      }
    });
  }

  private write(host: string, write: Write): void {
    write(this.of(host));
    if (this.trunk) this.journal.push([host, write]);
  }
}
