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

const isEmpty = (value: unknown): boolean =>
  value === undefined || value === null || (typeof value === 'object' && Object.keys(value).length === 0);

/** `True` is `true`, `1000` is `"1000"`, `5m` is `5m0s`, and an empty field is none. */
export function meansTheSame(left: unknown, right: unknown): boolean {
  if (isEmpty(left) || isEmpty(right)) return isEmpty(left) && isEmpty(right);
  if (typeof left !== 'object' || typeof right !== 'object')
    return typeof left !== 'object' && typeof right !== 'object' && normalised(left) === normalised(right);
  return differingNames(left!, right!).length === 0;
}

export function differingNames(left: object, right: object): string[] {
  const names = new Set([...Object.keys(left), ...Object.keys(right)]);
  return [...names].filter((name) => !meansTheSame(Reflect.get(left, name), Reflect.get(right, name)));
}

/** Of two lists with commas. */
export function haveSameItems(left: string | undefined, right: string | undefined): boolean {
  return left?.split(',').sort().join() === right?.split(',').sort().join();
}
