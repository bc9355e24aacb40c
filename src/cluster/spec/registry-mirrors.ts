import { toJson, type Json } from '../../values/plain.js';
import { flag, listOf, mapping, matching, text, word, type JsonObject, type Kind } from './kinds.js';
import { record } from './records.js';

export interface RegistryMirrors {
  readonly prefix: string;
  readonly server: string | undefined;
  readonly mirrors: readonly {
    host: string;
    capabilities: readonly string[];
    skipVerify: boolean;
    more: JsonObject;
    header: JsonObject;
  }[];
}

/** It reaches `hosts.toml` as it is. */
const passed: Kind<Json> = { expected: 'a value', parse: (value) => toJson(value) };

const mirror = record(
  { host: text },
  { capabilities: listOf(word), skip_verify: flag, header: mapping, override_path: passed, ca: passed, client: passed },
);
const written = record(
  { prefix: matching(/^\w[\w.:-]*$/, "a registry's name") },
  { server: text, mirrors: listOf(mirror) },
);

export const registryMirrors: Kind<RegistryMirrors> = {
  ...written,
  // A header may hold a login.
  isSecret: true,
  parse(value) {
    const parsed = written.parse(value);
    if (!parsed) return undefined;
    const mirrors = (parsed.mirrors ?? []).map(
      ({
        host,
        capabilities = ['pull', 'resolve'],
        skip_verify: skipVerify = false,
        header = {},
        override_path,
        ca,
        client,
      }) => {
        const more = Object.entries({ override_path, ca, client }).filter(([, field]) => field !== undefined);
        return { host, capabilities, skipVerify, more: Object.fromEntries(more) as JsonObject, header };
      },
    );
    return { prefix: parsed.prefix, server: parsed.server, mirrors };
  },
};
