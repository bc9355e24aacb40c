import { generateKeyPair, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';

export type KeyType = { readonly rsaBits: number } | 'ecdsa';

/** By type: keys that were begun ahead of need. Each is given out once. */
const reserves = new Map<string, Promise<KeyObject>[]>();

async function newKey(type: KeyType): Promise<KeyObject> {
  const generate = promisify(generateKeyPair);
  const pair =
    type === 'ecdsa'
      ? await generate('ec', { namedCurve: 'P-256' })
      : await generate('rsa', { modulusLength: type.rsaBits });
  return pair.privateKey;
}

export function generateKey(type: KeyType): Promise<KeyObject> {
  return reserves.get(JSON.stringify(type))?.shift() ?? newKey(type);
}

/** An RSA key takes a tenth of a second. These are made one after the other, while the caller waits for something else. */
export function prepareKeys(type: KeyType, count: number): void {
  const reserve = reserves.get(JSON.stringify(type)) ?? [];
  reserves.set(JSON.stringify(type), reserve);
  for (let made = 0; made < count; made++) reserve.push(Promise.resolve(reserve.at(-1)).then(() => newKey(type)));
}
