/** A tilde sorts before the end of the text, then come a caret, letters and digits. */
function rank(segment: string | undefined): number {
  if (segment === undefined) return 1;
  return { '~': 0, '^': 2 }[segment] ?? (/^\d/.test(segment) ? 4 : 3);
}

function compareParts(left: string, right: string): number {
  const [a = [], b = []] = [left, right].map((part): string[] => part.match(/\d+|[a-z]+|[~^]/gi) ?? []);
  for (let index = 0; index < Math.max(a.length, b.length); index++) {
    const [x, y] = [a[index], b[index]];
    if (x === undefined || y === undefined || rank(x) !== rank(y)) return rank(x) - rank(y);
    const order = /^\d/.test(x) ? Number(BigInt(x) - BigInt(y)) : Number(x > y) - Number(x < y);
    if (order !== 0) return order;
  }
  return 0;
}

/** Orders `[epoch:]version[-release]`: negative when `left` is older. A part that either side leaves out is equal. */
export function compareRpmVersions(left: string, right: string): number {
  const [a = [], b = []] = [left, right].map((version) => /^(?:(\d+):)?([^-]*)(?:-(.*))?$/s.exec(version)!.slice(1));
  const orders = a.map((part, index) => (part && b[index] ? compareParts(part, b[index]) : 0));
  return orders.find((order) => order !== 0) ?? 0;
}
