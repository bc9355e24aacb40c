import { dirname } from 'node:path';
import { findConfigFile, readConfigFile, type ConfigEntry } from './config/config-file.js';
import { HONOURED_SETTINGS } from './config/honoured.js';
import type { Environment, ReadContext, Setting, SettingNames } from './config/setting.js';
import { UNSUPPORTED_SETTINGS } from './config/unsupported.js';
import { InputError } from './errors.js';
import type { ActivityEvent } from './events.js';
import type { SourcePosition } from './source.js';

type Settings = Readonly<Record<string, Setting<unknown>>>;
type SettingValues<S> = { readonly [Name in keyof S]: S[Name] extends Setting<infer T> ? T : never };

export type WarningEvent = Extract<ActivityEvent, { type: 'warning' }>;

/** ansible.cfg with the ANSIBLE_* variables on top. The settings are listed in config/honoured.ts. */
export interface AnsibleConfig extends SettingValues<typeof HONOURED_SETTINGS> {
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
  const entries = entriesOf(configFile);

  for (const unsupported of UNSUPPORTED_SETTINGS) {
    const written = findWritten(unsupported, entries, context);
    if (!written || unsupported.harmless.test(written.text)) continue;
    const { name, position } = written;
    const message = `The setting ${name} is not supported: ${unsupported.reason}`;
    if (unsupported.outcome === 'refuse') throw new InputError(message, { position, fix: `Remove ${name}.` });
    warnings.push({ type: 'warning', message, position });
  }

  return { ...valuesOf(HONOURED_SETTINGS, entries, context), configFile, warnings };
}

/** Reads settings whose names depend on other settings, such as those of each Galaxy server. */
export function readSettings<S extends Settings>(
  settings: S,
  configFile: string | undefined,
  { cwd, env }: ConfigLocation,
): SettingValues<S> {
  return valuesOf(settings, entriesOf(configFile), { base: cwd, cwd, env });
}

function entriesOf(configFile: string | undefined): ReadonlyMap<string, ConfigEntry> {
  return configFile === undefined ? new Map() : readConfigFile(configFile);
}

function valuesOf<S extends Settings>(
  settings: S,
  entries: ReadonlyMap<string, ConfigEntry>,
  context: ReadContext,
): SettingValues<S> {
  const values = Object.entries(settings).map(([name, setting]) => [
    name,
    readSetting(setting, findWritten(setting, entries, context), context),
  ]);
  return Object.fromEntries(values) as SettingValues<S>;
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
