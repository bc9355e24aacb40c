import type { PlainCode } from '../../core/findings.js';
import { parseBoolean } from '../../values/boolean.js';
import { parseIpAddress, parseIpNetwork, type IpVersion } from '../../values/ip.js';
import { toJson, type Json } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Value } from '../../values/value.js';

/** A type of setting: how to read it, and what to tell the user when a value is not one. */
export interface Kind<T> {
  readonly expected: string;
  /** The finding's code for a wrong value; `variable-invalid` when left out. */
  readonly code?: PlainCode;
  /** JSON Schema that every valid value passes; any value passes when it is left out. */
  readonly schema?: JsonObject;
  /** A wrong value is not repeated in the finding. */
  readonly isSecret?: boolean;
  parse(value: Value): T | undefined;
  /** The extra that a valid value asks for, and that is not built. */
  leftOut?(value: Value): string | undefined;
  /** What a list or a mapping holds. */
  parts?(value: Value): readonly Part[];
}

export interface Part {
  /** Such as `.speaker` or `[0]`. */
  readonly path: string;
  /** Left out for a key that nothing reads. */
  readonly kind?: Kind<unknown>;
  readonly value: Value;
}

export function partsByKey(value: Value, kindOf: (key: Value) => Kind<unknown> | undefined): Part[] {
  const entries = isDict(value) ? [...value].filter(([, item]) => item !== null) : [];
  return entries.map(([key, item]) => {
    const kind = kindOf(key);
    return { path: `.${pyStr(key)}`, value: item, ...(kind && { kind }) };
  });
}

export type JsonObject = { [key: string]: Json };

function scalarText(value: Value): string | undefined {
  return typeof value === 'string' || typeof value === 'bigint' || typeof value === 'number' ? pyStr(value) : undefined;
}

export function matching(pattern: RegExp, expected: string): Kind<string> {
  return {
    expected,
    // A schema's pattern has no flags.
    schema: { type: ['string', 'number'], ...(pattern.flags === '' && { pattern: pattern.source }) },
    parse(value) {
      const candidate = scalarText(value);
      return candidate !== undefined && pattern.test(candidate) ? candidate : undefined;
    },
  };
}

export const text = matching(/^\P{Cc}*$/u, 'one line of text');
export const word = matching(/^[\w.-]+$/, 'letters, digits, dots, dashes and underscores');
export const folder = matching(/^(\/[\w.@+-]+)+\/?$/, 'an absolute path without spaces or quotes');
export const repository = matching(/^[\w.:[\]/-]+$/, 'an image repository such as registry.k8s.io');

const DNS_NAME = /^(?=.{1,253}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/;
export const dnsName = matching(DNS_NAME, 'a DNS name in lower case');

export const version: Kind<string> = {
  expected: 'a version with three parts, such as 1.34.3',
  parse: (value) => /^v?(\d+\.\d+\.\d+(-[\w.]+)?)$/.exec(scalarText(value) ?? '')?.[1],
};

const BOOLEAN_WORDS =
  '^\\s*([YyNnTtFf01]|[Yy][Ee][Ss]|[Nn][Oo]|[Oo]([Nn]|[Ff][Ff])|[Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee])\\s*$';

export const flag: Kind<boolean> = {
  expected: 'true or false',
  schema: { anyOf: [{ type: 'boolean' }, { enum: [0, 1] }, { type: 'string', pattern: BOOLEAN_WORDS }] },
  parse: parseBoolean,
};

export function integer(least: number, most: number = Number.MAX_SAFE_INTEGER): Kind<number> {
  const form = least < 0 ? /^-?\d+$/ : /^\d+$/;
  return {
    expected:
      most === Number.MAX_SAFE_INTEGER ? `a whole number from ${least} up` : `a whole number from ${least} to ${most}`,
    schema: { type: ['integer', 'string'], minimum: least, maximum: most, pattern: form.source },
    parse(value) {
      const digits = scalarText(value) ?? '';
      return form.test(digits) && Number(digits) >= least && Number(digits) <= most ? Number(digits) : undefined;
    },
  };
}

export const port = integer(1, 65535);
export const autonomousSystem = integer(1, 4294967295);

export function oneOf<const Choice extends string>(...choices: Choice[]): Kind<Choice> {
  return {
    expected: `one of ${choices.join(', ')}`,
    schema: { enum: choices },
    parse: (value) => choices.find((choice) => choice === value),
  };
}

/** For a program that reads its choices in any case. */
export function oneOfAnyCase<const Choice extends string>(...choices: Choice[]): Kind<Choice> {
  return {
    ...oneOf(...choices),
    schema: { type: 'string' },
    parse: (value) => choices.find((choice) => choice.toLowerCase() === scalarText(value)?.toLowerCase()),
  };
}

export function ipAddress(family?: IpVersion): Kind<string> {
  return {
    expected: family ? `an IPv${family} address` : 'an IP address',
    schema: { type: 'string', pattern: family === 4 ? '^[\\d.]+$' : '^[\\d.]+$|:' },
    code: 'address-invalid',
    parse(value) {
      const address = typeof value === 'string' ? parseIpAddress(value) : undefined;
      return address && address.version === (family ?? address.version) ? address.toString() : undefined;
    },
  };
}

export function addressOrName(family?: IpVersion): Kind<string> {
  const address = ipAddress(family);
  return {
    expected: `${address.expected} or a DNS name`,
    code: 'address-invalid',
    parse(value) {
      if (typeof value !== 'string') return undefined;
      // A last label of digits is a mistyped address such as 10.0.0.300, not a name.
      const isName = DNS_NAME.test(value.toLowerCase()) && !/(^|\.)\d+$/.test(value);
      return isName ? value.toLowerCase() : address.parse(value);
    },
  };
}

export const subjectName: Kind<string> = {
  ...addressOrName(),
  parse(value) {
    if (typeof value !== 'string' || !value.startsWith('*.')) return addressOrName().parse(value);
    return DNS_NAME.test(value.slice(2)) ? value : undefined;
  },
};

export function range(family: IpVersion): Kind<string> {
  return {
    expected: `an IPv${family} range such as ${family === 4 ? '10.233.0.0/18' : 'fd00:10::/56'}`,
    code: 'address-invalid',
    parse(value) {
      const parsed = typeof value === 'string' && value.includes('/') ? parseIpNetwork(value) : undefined;
      return parsed?.version === family ? parsed.canonical().toString() : undefined;
    },
  };
}

export const anyRange: Kind<string> = {
  expected: 'a range such as 192.0.2.0/24',
  code: 'address-invalid',
  parse: (value) => range(4).parse(value) ?? range(6).parse(value),
};

const TEMPLATE = { type: 'string', pattern: '\\{[{%]' };

export function listOf<T>(item: Kind<T>): Kind<readonly T[]> {
  return {
    ...item,
    expected: `a list, each item ${item.expected}`,
    schema: item.schema && { anyOf: [{ type: 'array', items: { anyOf: [item.schema, TEMPLATE] } }, item.schema] },
    parse(value) {
      const items = (Array.isArray(value) ? value : [value]).map((entry) => item.parse(entry));
      return items.includes(undefined) ? undefined : (items as T[]);
    },
    parts: (value) =>
      Array.isArray(value)
        ? value.map((entry, index) => ({ path: `[${index}]`, kind: item, value: entry }))
        : (item.parts?.(value) ?? []),
  };
}

export const mapping: Kind<JsonObject> = {
  expected: 'a mapping',
  schema: { type: 'object' },
  parse: (value) => (isDict(value) ? (toJson(value) as JsonObject) : undefined),
};

/** A mapping whose values end up as text, where YAML's `true` means the word that the user wrote. */
export function textMapping(key: RegExp, entry: Kind<string>, expected: string): Kind<Record<string, string>> {
  return {
    expected,
    schema: { type: 'object' },
    parse(value) {
      if (!isDict(value)) return undefined;
      const entries = [...value].map(([name, item]) => {
        return [pyStr(name), entry.parse(typeof item === 'boolean' ? String(item) : (item ?? ''))] as const;
      });
      const valid = entries.every(([name, item]) => key.test(name) && item !== undefined);
      return valid ? (Object.fromEntries(entries) as Record<string, string>) : undefined;
    },
  };
}

export interface Taint {
  readonly key: string;
  readonly value?: string;
  readonly effect: string;
}

export const taint: Kind<Taint> = {
  expected: 'a taint such as dedicated=db:NoSchedule',
  parse(value) {
    const match = /^([\w./-]+)(?:=([\w.-]*))?:(NoSchedule|PreferNoSchedule|NoExecute)$/.exec(scalarText(value) ?? '');
    return match ? { key: match[1]!, ...(match[2] ? { value: match[2] } : {}), effect: match[3]! } : undefined;
  },
};
