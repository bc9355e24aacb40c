// What the inventory has changed in another tool's settings, so that a change can be undone once its line is gone.
import { InputError } from '../../core/errors.js';
import type { Json } from '../../values/plain.js';
import type { JsonObject } from './kinds.js';
import { meansTheSame } from './meaning.js';

const FORMAT = 1;

/** Null stands for a field that is not there. */
export interface FieldEdit {
  readonly path: readonly string[];
  readonly before: Json;
  /** The value that is wanted, and until that is written, also the one that tsprov wrote earlier. */
  readonly applied: readonly Json[];
}

/** By the name of the file. */
export type Edits = Readonly<Record<string, readonly FieldEdit[]>>;

/** A file's settings without the inventory's, and with them. */
export interface Intent {
  readonly before: JsonObject;
  readonly after: JsonObject;
}

function isMapping(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fieldAt(fields: Json | undefined, path: readonly string[]): Json | undefined {
  return path.reduce((within, name) => (isMapping(within) ? within[name] : undefined), fields);
}

function differences(before: Json | undefined, after: Json | undefined, path: readonly string[]): FieldEdit[] {
  if (meansTheSame(before, after)) return [];
  const [one, other] = [before ?? {}, after ?? {}];
  if (!isMapping(one) || !isMapping(other)) return [{ path, before: before ?? null, applied: [after ?? null] }];
  return Object.keys({ ...one, ...other }).flatMap((name) => differences(one[name], other[name], [...path, name]));
}

/** A value that somebody else has written since is theirs. */
function isInForce({ path, applied }: FieldEdit, running: JsonObject): boolean {
  return applied.some((value) => meansTheSame(value, fieldAt(running, path)));
}

/** A mapping goes with its last field. */
function withValue(fields: JsonObject, [name, ...below]: readonly string[], value: Json): JsonObject {
  const { [name!]: inner, ...others } = fields;
  const next = below.length > 0 ? withValue(isMapping(inner) ? inner : {}, below, value) : value;
  return meansTheSame(next, null) && value === null ? others : { ...fields, [name!]: next };
}

export function withoutEdits(running: JsonObject, edits: readonly FieldEdit[] = []): JsonObject {
  return edits
    .filter((edit) => isInForce(edit, running))
    .reduce((fields, { path, before }) => withValue(fields, path, before), running);
}

/** The record that holds both before the file is written and after. */
export function nextEdits(
  { before, after }: Intent,
  running: JsonObject = {},
  recorded: readonly FieldEdit[] = [],
): FieldEdit[] {
  const edits = new Map(differences(before, after, []).map((edit) => [JSON.stringify(edit.path), edit]));
  for (const edit of recorded.filter((each) => isInForce(each, running))) {
    const [key, value] = [JSON.stringify(edit.path), fieldAt(running, edit.path) ?? null];
    const wanted = edits.get(key) ?? { ...edit, applied: [] };
    if (!isInForce(wanted, running)) edits.set(key, { ...wanted, applied: [...wanted.applied, value] });
  }
  return [...edits.values()];
}

export function editsText(edits: Edits): string {
  const files = Object.entries(edits).filter(([, each]) => each.length > 0);
  return files.length > 0 ? JSON.stringify({ format: FORMAT, files: Object.fromEntries(files) }) : '';
}

function isEdit(edit: Json): boolean {
  return isMapping(edit) && Array.isArray(edit.path) && Array.isArray(edit.applied) && 'before' in edit;
}

function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** `place` says where the text is kept. */
export function parseEdits(text: string | undefined, place: string): Edits {
  if (!text) return {};
  const stored = parseJson(text);
  const [format, files] = [fieldAt(stored, ['format']), fieldAt(stored, ['files'])];
  if (Number(format) > FORMAT) throw new InputError(`a newer tsprov wrote ${place}`, { fix: 'Use that one.' });
  if (isMapping(files) && Object.values(files).every((edits) => Array.isArray(edits) && edits.every(isEdit)))
    return files as unknown as Edits;
  throw new InputError(`${place} is damaged`, { fix: 'Delete it. The settings that run then stay as they are.' });
}
