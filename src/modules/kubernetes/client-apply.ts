// `apply: true`: a merge of the object as it is, as it is wanted, and as it was last applied, which kubectl notes too.
import { pyEquals } from '../../values/compare.js';
import { dumpJson, parseJson } from '../../values/json.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';
import { fieldAt, textAt, withField } from './fields.js';

const NOTE = ['metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration'];

/** The lists whose items have an identity, with the fields that may be it. Any other list is replaced whole. */
const ITEM_KEYS: Readonly<Record<string, readonly string[]>> = {
  ...Object.fromEntries(
    ['containers', 'initContainers', 'env', 'volumes', 'imagePullSecrets', 'secrets', 'webhooks'].map((list) => [
      list,
      ['name'],
    ]),
  ),
  volumeMounts: ['mountPath'],
  volumeDevices: ['devicePath'],
  hostAliases: ['ip'],
  ownerReferences: ['uid'],
  ports: ['containerPort', 'port'],
};

export function withAppliedNote(wanted: Dict): Dict {
  return withField(wanted, NOTE, dumpJson(wanted, { sortKeys: true, separators: [',', ':'] }));
}

function mergeList(field: string, live: Value[], last: Value[], wanted: Value[]): Value[] {
  if (field === 'finalizers')
    return [...wanted, ...live.filter((item) => !wanted.includes(item) && !last.includes(item))];
  const key = Object.hasOwn(ITEM_KEYS, field)
    ? ITEM_KEYS[field]!.find((each) => [...live, ...wanted].every((item) => fieldAt(item, each) !== undefined))
    : undefined;
  if (!key) return wanted;
  const identity = (item: Value): string => `${textAt(item, key)} ${textAt(item, 'protocol') ?? 'TCP'}`;
  const twin = (items: Value[], item: Value): Value | undefined =>
    items.find((other) => identity(other) === identity(item));
  const own = wanted.map((item) => merge('', twin(live, item), twin(last, item), item));
  // Others' items keep their places, so that an injected one causes no change.
  const merged = live.flatMap((item) => (twin(wanted, item) ? own.splice(0, 1) : twin(last, item) ? [] : [item]));
  return [...merged, ...own];
}

function merge(field: string, live: Value | undefined, last: Value | undefined, wanted: Value): Value {
  if (Array.isArray(wanted) && Array.isArray(live))
    return mergeList(field, live, Array.isArray(last) ? last : [], wanted);
  if (!isDict(wanted) || !isDict(live)) return wanted;
  const earlier: Dict = isDict(last) ? last : new Map();
  const merged = new Map(live);
  for (const [key, value] of earlier) {
    // Others may have added labels beside those that are dropped.
    const rest = field === 'metadata' && isDict(value) ? merge('', live.get(key), value, new Map()) : undefined;
    if (!wanted.has(key) && rest) merged.set(key, rest);
    else if (!wanted.has(key)) merged.delete(key);
  }
  for (const [key, value] of wanted) {
    if (value === null) merged.delete(key);
    else merged.set(key, merge(pyStr(key), live.get(key), earlier.get(key), value));
  }
  return merged;
}

/** The object to put in the place of `live`. It has that one's resourceVersion, so a change in between is noticed. */
export function appliedTo(live: Dict, wanted: Dict): Dict {
  const note = textAt(live, ...NOTE);
  const last = note === undefined ? undefined : parseJson(note);
  const noted = last !== undefined && pyEquals(last, wanted) ? withField(wanted, NOTE, note!) : withAppliedNote(wanted);
  return merge('', live, last, noted) as Dict;
}
