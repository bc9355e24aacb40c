import { readSettings, type AnsibleConfig, type ConfigLocation } from '../core/ansible-config.js';
import { flag, optional, text, type Setting, type SettingType } from '../core/config/setting.js';
import { InputError } from '../core/errors.js';
import { isFile } from '../core/local-paths.js';
import { readTextFile } from '../core/text-file.js';
import { parseYaml } from '../values/yaml-load.js';
import { GalaxyServer, textAt, type ServerSettings } from './server.js';
import type { Session } from './session.js';

export interface SessionOptions extends Pick<Session, 'emit' | 'signal'> {
  /** A URL, or a name from `server_list`. */
  readonly server?: string | undefined;
  readonly token?: string | undefined;
  readonly ignoreCerts?: boolean | undefined;
}

export function openSession(config: AnsibleConfig, location: ConfigLocation, options: SessionOptions): Session {
  const ignoresCerts = options.ignoreCerts ?? config.galaxyIgnoreCerts;
  const listed = config.galaxyServerList.map((name) => {
    const settings = listedServer(name, config, location);
    return new GalaxyServer({ ...settings, ignoresCerts: options.ignoreCerts ?? settings.ignoresCerts }, options);
  });
  const known = [...listed];
  const trimmed = (url: string): string => url.replace(/\/+$/, '');
  const find = (source: string, token?: () => string | undefined): GalaxyServer => {
    const found = known.find(({ settings }) => settings.name === source || trimmed(settings.url) === trimmed(source));
    if (found) return found;
    known.push(new GalaxyServer({ name: source, url: source, token: token?.(), ignoresCerts }, options));
    return known.at(-1)!;
  };
  const token = (): string | undefined => options.token ?? savedToken(config.galaxyTokenPath);
  const chosen = options.server ?? (listed.length > 0 ? undefined : config.galaxyServer);
  const servers = chosen === undefined ? listed : [find(chosen, token)];
  return { servers, serverFor: (source) => find(source), ignoresCerts, emit: options.emit, signal: options.signal };
}

function savedToken(file: string): string | undefined {
  return isFile(file) ? textAt(parseYaml(readTextFile(file), { file }), 'token') : undefined;
}

function listedServer(name: string, config: AnsibleConfig, location: ConfigLocation): ServerSettings {
  const key = <T>(word: string, type: SettingType<T>): Setting<T | undefined> =>
    optional(`galaxy_server.${name}.${word} ANSIBLE_GALAXY_SERVER_${`${name}_${word}`.toUpperCase()}`, type);
  const { url, username, password, validateCerts, ...credentials } = readSettings(
    {
      url: key('url', text),
      token: key('token', text),
      username: key('username', text),
      password: key('password', text),
      authUrl: key('auth_url', text),
      clientId: key('client_id', text),
      clientSecret: key('client_secret', text),
      validateCerts: key('validate_certs', flag),
    },
    config.configFile,
    location,
  );
  if (url === undefined) {
    throw new InputError(`The Galaxy server ${name} of server_list has no URL`, {
      position: config.configFile === undefined ? undefined : { file: config.configFile },
      fix: `Add a section [galaxy_server.${name}] with url = https://...`,
    });
  }
  const login = username === undefined ? undefined : `${username}:${password ?? ''}`;
  const ignoresCerts = validateCerts === undefined ? config.galaxyIgnoreCerts : !validateCerts;
  return { name, url, login, ...credentials, ignoresCerts };
}
