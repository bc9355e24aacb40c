const SMALLEST_TABLE = 8;
const LINEAR_PROBES = 9;
const HASH_MODULUS = 2n ** 61n - 1n;
const REMOVED = Symbol('removed');

/**
 * A set that lists its members in the order that CPython's does. That order is the same in every run for integers
 * (unlike for text), so files that Ansible wrote from such a set would otherwise change.
 */
export class IntegerSet {
  private slots: (bigint | typeof REMOVED | undefined)[] = Array.from({ length: SMALLEST_TABLE });
  /** The slots that hold a member, or once did. */
  private filled = 0;
  size = 0;

  constructor(members: Iterable<bigint> = []) {
    for (const member of members) this.add(member);
  }

  members(): bigint[] {
    return this.slots.filter((slot) => typeof slot === 'bigint');
  }

  union(other: IntegerSet): IntegerSet {
    return this.copy().merge(other);
  }

  intersection(other: IntegerSet): IntegerSet {
    const [smaller, larger] = other.size > this.size ? [this, other] : [other, this];
    return new IntegerSet(smaller.members().filter((member) => larger.has(member)));
  }

  difference(other: IntegerSet): IntegerSet {
    if (this.size >> 2 <= other.size) return new IntegerSet(this.members().filter((member) => !other.has(member)));
    const result = this.copy();
    for (const member of other.members()) result.remove(member);
    return result;
  }

  symmetricDifference(other: IntegerSet): IntegerSet {
    const result = other.copy();
    for (const member of this.members()) if (!result.remove(member)) result.add(member);
    return result;
  }

  private copy(): IntegerSet {
    return new IntegerSet().merge(this);
  }

  private merge(other: IntegerSet): this {
    if (this.isCrowded(other.size)) this.resize((this.size + other.size) * 2);
    if (this.filled === 0 && this.slots.length === other.slots.length) {
      this.slots = [...other.slots];
      this.filled = this.size = other.size;
    } else for (const member of other.members()) this.add(member);
    return this;
  }

  private has(member: bigint): boolean {
    return this.slots[this.slotFor(member)] === member;
  }

  remove(member: bigint): boolean {
    if (!this.has(member)) return false;
    this.slots[this.slotFor(member)] = REMOVED;
    this.size--;
    return true;
  }

  private add(member: bigint): void {
    const index = this.slotFor(member);
    const previous = this.slots[index];
    if (previous === member) return;
    this.slots[index] = member;
    this.size++;
    if (previous === REMOVED) return;
    this.filled++;
    if (this.isCrowded(0)) this.resize(this.size * (this.size > 50_000 ? 2 : 4));
  }

  private isCrowded(additions: number): boolean {
    return (this.filled + additions) * 5 >= (this.slots.length - 1) * 3;
  }

  private resize(minimum: number): void {
    const members = this.members();
    let length = SMALLEST_TABLE;
    while (length <= minimum) length *= 2;
    this.slots = Array.from({ length });
    this.filled = members.length;
    for (const member of members) this.slots[this.slotFor(member)] = member;
  }

  /** Where the member is, or would be put. */
  private slotFor(member: bigint): number {
    const mask = this.slots.length - 1;
    const hash = member % HASH_MODULUS;
    let perturbation = BigInt.asUintN(64, hash === -1n ? -2n : hash);
    let start = Number(perturbation & BigInt(mask));
    let reusable: number | undefined;
    for (;;) {
      const end = start + LINEAR_PROBES <= mask ? start + LINEAR_PROBES : start;
      for (let index = start; index <= end; index++) {
        const slot = this.slots[index];
        if (slot === member) return index;
        if (slot === undefined) return reusable ?? index;
        if (slot === REMOVED) reusable = index;
      }
      perturbation >>= 5n;
      start = Number((BigInt(start * 5 + 1) + perturbation) & BigInt(mask));
    }
  }
}
