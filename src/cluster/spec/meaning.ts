// Two tools write one setting in different ways.

const SECONDS: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1, ms: 0.001 };
const DURATION = /^(\d+(\.\d+)?(h|ms|m|s))+$/;

function normalised(value: unknown): string {
  const text = String(value);
  if (/^(true|false)$/i.test(text)) return text.toLowerCase();
  if (!DURATION.test(text)) return text;
  const parts = Array.from(text.matchAll(/([\d.]+)(h|ms|m|s)/g), ([, count, unit]) => Number(count) * SECONDS[unit!]!);
  return `${parts.reduce((sum, part) => sum + part)}s`;
}

/** `True` is `true`, `1000` is `"1000"`, `5m` is `5m0s`, and an empty field is none. */
export function meansTheSame(left: unknown, right: unknown): boolean {
  const [one, other] = [left ?? {}, right ?? {}];
  if (typeof one === 'object' && typeof other === 'object') return differingNames(one, other).length === 0;
  return typeof one !== 'object' && typeof other !== 'object' && normalised(one) === normalised(other);
}

export function differingNames(left: object, right: object): string[] {
  const names = new Set([...Object.keys(left), ...Object.keys(right)]);
  return [...names].filter((name) => !meansTheSame(Reflect.get(left, name), Reflect.get(right, name)));
}

/** Of two lists with commas. */
export function haveSameItems(left: string | undefined, right: string | undefined): boolean {
  return left?.split(',').sort().join() === right?.split(',').sort().join();
}
