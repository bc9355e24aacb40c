// Looks inside a list or a mapping, so that a finding can name the very key.
import type { Value } from '../../values/value.js';
import type { Kind, Part } from './kinds.js';

function partsOf(path: string, kind: Kind<unknown>, value: Value): Part[] {
  return (kind.parts?.(value) ?? []).map((part) => ({ ...part, path: path + part.path }));
}

/** The paths of the keys that nothing reads. */
export function unknownKeys(path: string, kind: Kind<unknown>, value: Value): string[] {
  return partsOf(path, kind, value).flatMap((part) =>
    part.kind ? unknownKeys(part.path, part.kind, part.value) : [part.path],
  );
}

/** Of a wrong value, the innermost part that is wrong. */
export function wrongPart(path: string, kind: Kind<unknown>, value: Value): Required<Part> {
  // A kind without words of its own is explained by what holds it.
  const wrong = partsOf(path, kind, value).find(
    (part) => part.kind?.expected && part.kind.parse(part.value) === undefined,
  );
  return wrong ? wrongPart(wrong.path, wrong.kind!, wrong.value) : { path, kind, value };
}
