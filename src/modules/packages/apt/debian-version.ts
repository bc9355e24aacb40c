/** A tilde sorts before the end of the text, and letters before all other characters. */
function weight(character: string | undefined): number {
  if (character === undefined) return 0;
  if (character === '~') return -1;
  return character.charCodeAt(0) + (/[a-z]/i.test(character) ? 0 : 256);
}

function compareParts(left: string, right: string): number {
  const [a = [], b = []] = [left, right].map((part) => Array.from(part.matchAll(/(\D*)(\d*)/g)));
  for (let run = 0; run < Math.max(a.length, b.length); run++) {
    const [, aText = '', aDigits = ''] = a[run] ?? [];
    const [, bText = '', bDigits = ''] = b[run] ?? [];
    for (let index = 0; index < Math.max(aText.length, bText.length); index++) {
      const order = weight(aText[index]) - weight(bText[index]);
      if (order !== 0) return order;
    }
    if (BigInt(aDigits) !== BigInt(bDigits)) return Number(BigInt(aDigits) - BigInt(bDigits));
  }
  return 0;
}

function split(version: string): [epoch: string, upstream: string, revision: string] {
  const [, epoch = '', upstream = '', revision = ''] = /^(?:(\d+):)?(.*?)(?:-([^-]*))?$/s.exec(version)!;
  return [epoch, upstream, revision];
}

/** Orders versions as deb-version(7) describes: negative when `left` is older. */
export function compareDebianVersions(left: string, right: string): number {
  const [a, b] = [split(left), split(right)];
  return compareParts(a[0], b[0]) || compareParts(a[1], b[1]) || compareParts(a[2], b[2]);
}
