// A chart may make a password or a certificate, and makes another each time. Two renderings tell which fields those are.
import { keyOf } from '../../../spec/objects/identity.js';
import { isMapping } from '../../../spec/objects/manifest.js';
import type { KubeObject } from '../../../spec/objects/types.js';
import { servesAs } from '../../network/chart-certificates.js';

interface Generated {
  readonly holder: Record<string, unknown>;
  readonly key: string;
  readonly made: string;
  readonly installed: unknown;
}

const PEM_IN_BASE64 = 'LS0tLS1CRUdJTi';

function counterpart(list: readonly unknown[], index: number, installed: unknown): unknown {
  if (!Array.isArray(installed)) return undefined;
  const nameOf = (item: unknown): unknown => (isMapping(item) ? item.name : undefined);
  const name = nameOf(list[index]);
  if (name !== undefined) return installed.find((item) => nameOf(item) === name);
  return installed.length === list.length ? installed[index] : undefined;
}

function generatedIn(first: unknown, second: unknown, live: unknown): Generated[] {
  if (typeof first !== 'object' || typeof second !== 'object' || !first || !second) return [];
  const holder = first as Record<string, unknown>;
  return Object.entries(holder).flatMap(([key, made]) => {
    const again = (second as Record<string, unknown>)[key];
    const installed = Array.isArray(first) ? counterpart(first, Number(key), live) : isMapping(live) && live[key];
    if (typeof made !== 'string') return generatedIn(made, again, installed);
    return typeof again === 'string' && again !== made ? [{ holder, key, made, installed }] : [];
  });
}

/** The objects with the cluster's values in the place of made ones. Certificates share a CA: all stay, or none does. */
export async function withInstalledValues(
  rendered: readonly KubeObject[],
  again: readonly KubeObject[],
  read: (object: KubeObject) => Promise<KubeObject | undefined>,
): Promise<KubeObject[]> {
  const objects = structuredClone([...rendered]);
  const found = await Promise.all(
    objects.map(async (object, index) => {
      const twin = again[index];
      if (!twin || keyOf(twin) !== keyOf(object) || generatedIn(object, twin, undefined).length === 0) return [];
      const live = await read(object);
      return [{ object, live, fields: generatedIn(object, twin, live) }];
    }),
  ).then((lists) => lists.flat());

  const certificates = found.flatMap(({ object, live, fields }) => {
    const pems = fields.filter(({ made }) => made.startsWith(PEM_IN_BASE64));
    const data = Object.fromEntries(pems.map(({ key, made }) => [key, made]));
    // A key without a certificate may guard data, and stays like a password.
    const isCertificate = pems.some(({ key }) => key.endsWith('.crt') || key === 'caBundle');
    return isCertificate ? [{ pems, isCurrent: object.kind !== 'Secret' || servesAs(live, { ...object, data }) }] : [];
  });
  const renewed = certificates.every(({ isCurrent }) => isCurrent) ? [] : certificates.flatMap(({ pems }) => pems);
  const lasting = found.flatMap(({ fields }) => fields).filter((field) => !renewed.includes(field));
  const present = lasting.filter(({ installed }) => typeof installed === 'string');
  for (const field of lasting) {
    // A new object may repeat what an installed one holds.
    const kept = present.includes(field) ? field : present.find(({ made }) => made === field.made);
    if (kept) field.holder[field.key] = kept.installed;
  }
  return objects;
}
