/** The pause that a `Retry-After` header asks for, in seconds or as a date. Undefined if it is missing or neither. */
export function retryAfterMs(header: string | undefined, now: number = Date.now()): number | undefined {
  if (header === undefined) return undefined;
  if (/^\d+$/.test(header)) return Number(header) * 1000;
  // Date.parse alone takes "-1" for a date. HTTP's dates are in GMT, and its oldest form does not say so.
  const date = /^[a-z]{3}.*\d\d:\d\d:\d\d/i.test(header) ? Date.parse(header.replace(/( GMT)?$/, ' GMT')) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}
