import { dirname } from 'node:path';
import { findConfigFile, readConfigFile, type ConfigEntry } from './config/config-file.js';
import { HONOURED_SETTINGS } from './config/honoured.js';
import type { Environment, ReadContext, Setting, SettingNames } from './config/setting.js';
import { UNSUPPORTED_SETTINGS } from './config/unsupported.js';
import { InputError } from './errors.js';
import type { ActivityEvent } from './events.js';
import type { SourcePosition } from './source.js';

type Honoured = typeof HONOURED_SETTINGS;
type SettingValues = { readonly [Name in keyof Honoured]: Honoured[Name] extends Setting<infer T> ? T : never };

export type WarningEvent = Extract<ActivityEvent, { type: 'warning' }>;

/** ansible.cfg with the ANSIBLE_* variables on top. The settings are listed in config/honoured.ts. */
export interface AnsibleConfig extends SettingValues {
  readonly configFile: string | undefined;
  /** Settings that tsprov does not follow. Whoever loads the configuration shows them. */
  readonly warnings: readonly WarningEvent[];
}

export interface ConfigLocation {
  readonly cwd: string;
  readonly env: Environment;
}

interface WrittenSetting {
  readonly name: string;
  readonly text: string;
  readonly context: ReadContext;
  readonly position?: SourcePosition;
}

export function loadAnsibleConfig({ cwd, env }: ConfigLocation): AnsibleConfig {
  const context = { base: cwd, cwd, env };
  const warnings: WarningEvent[] = [];
  const configFile = findConfigFile(context, (message) => warnings.push({ type: 'warning', message }));
  const entries = configFile === undefined ? new Map<string, ConfigEntry>() : readConfigFile(configFile);

  for (const unsupported of UNSUPPORTED_SETTINGS) {
    const written = findWritten(unsupported, entries, context);
    if (!written || unsupported.harmless.test(written.text)) continue;
    const { name, position } = written;
    const message = `The setting ${name} is not supported: ${unsupported.reason}`;
    if (unsupported.outcome === 'refuse') throw new InputError(message, { position, fix: `Remove ${name}.` });
    warnings.push({ type: 'warning', message, position });
  }

  const values = Object.entries<Setting<unknown>>(HONOURED_SETTINGS).map(([name, setting]) => [
    name,
    readSetting(setting, findWritten(setting, entries, context), context),
  ]);
  return { ...(Object.fromEntries(values) as SettingValues), configFile, warnings };
}

function findWritten(
  { keys, variables }: SettingNames,
  entries: ReadonlyMap<string, ConfigEntry>,
  context: ReadContext,
): WrittenSetting | undefined {
  for (const name of variables.toReversed()) {
    const text = context.env[name];
    if (text !== undefined) return { name, text, context };
  }
  for (const key of keys.toReversed()) {
    const name = key.slice(key.indexOf('.') + 1);
    const entry = entries.get(key) ?? entries.get(`DEFAULT.${name}`);
    if (entry) return { name, ...entry, context: { ...context, base: dirname(entry.position.file) } };
  }
  return undefined;
}

function readSetting<T>(setting: Setting<T>, written: WrittenSetting | undefined, context: ReadContext): T | undefined {
  const { type, fallback } = setting;
  if (!written || (written.text === '' && fallback === undefined)) {
    return fallback === undefined ? undefined : type.read(fallback, context);
  }
  const value = type.read(written.text, written.context);
  if (value !== undefined) return value;
  throw new InputError(`The setting ${written.name} must be ${type.expected}, not "${written.text}"`, {
    position: written.position,
    fix: written.text.includes('#') ? 'Move the comment to a line of its own.' : 'Correct the value, or remove it.',
  });
}
