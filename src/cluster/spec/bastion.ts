import type { Inventory } from '../../inventory/inventory.js';
import { quote } from '../../transport/command.js';
import { pyStr } from '../../values/text.js';
import type { SettingsReader } from './settings-reader.js';

export const BASTION = 'bastion';
export const SSH_ARGUMENTS = 'ansible_ssh_common_args';

/** What is read on the bastion, each in order of precedence. */
export const LOGIN_VARIABLES = {
  address: ['ansible_ssh_host', 'ansible_host'],
  port: ['ansible_ssh_port', 'ansible_port'],
  user: ['ansible_ssh_user', 'ansible_user'],
  key: ['ansible_ssh_private_key_file', 'ansible_private_key_file'],
};

function firstSet(reader: SettingsReader, names: readonly string[]): string | undefined {
  const value = names.map((name) => reader.raw(name)).find((candidate) => candidate !== undefined);
  return value === undefined ? undefined : pyStr(value);
}

/** As in kubespray, a host named `bastion` is the way to every host that has no SSH arguments of its own. */
export function routeThroughBastion(
  inventory: Inventory,
  hostNames: readonly string[],
  readerOf: (name: string) => SettingsReader,
): void {
  if (!inventory.hasHost(BASTION)) return;
  const bastion = readerOf(BASTION);
  const routes = hostNames.map(readerOf).flatMap((reader) => {
    if (reader.hostName === BASTION || reader.raw(SSH_ARGUMENTS) !== undefined) return [];
    const { address, port, user, key } = LOGIN_VARIABLES;
    const options = {
      '-p': firstSet(bastion, port),
      '-l': firstSet(bastion, user) ?? inventory.options.config.remoteUser,
      '-i': firstSet(bastion, key) ?? firstSet(reader, key) ?? inventory.options.config.privateKeyFile,
    };
    const words = Object.entries(options).flatMap(([flag, value]) => (value === undefined ? [] : [flag, value]));
    const target = firstSet(bastion, address) ?? BASTION;
    const jump = ['ssh', '-W', '%h:%p', ...words, target].map(quote).join(' ');
    return [{ host: reader.hostName, argument: `-o ${quote(`ProxyCommand=${jump}`)}` }];
  });
  for (const { host, argument } of routes) inventory.addHost(host, new Map([[SSH_ARGUMENTS, argument]]));
}
