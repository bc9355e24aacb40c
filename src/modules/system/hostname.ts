import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import type { PlainRecord } from '../../values/plain.js';
import { editTextFile } from '../support/converge-file.js';
import { probe, runSteps, words } from '../support/system-tools.js';

const LONGEST_NAME = 64;

/** Prints the address and the names that go with the running name. */
const OWN_ENTRY = sh`getent -- hosts "$(uname -n)" || echo unlisted "$(uname -n)"`;

function describe(name: string, hostsEntry: string): PlainRecord {
  const names = words(hostsEntry.split('\n')[0]!).slice(1);
  const fqdn = names.find((candidate) => candidate.includes('.')) ?? names[0] ?? name;
  const facts = {
    ansible_hostname: name.split('.')[0],
    ansible_nodename: name,
    ansible_fqdn: fqdn,
    ansible_domain: fqdn.split('.').slice(1).join('.'),
  };
  return { name, ansible_facts: facts };
}

export const hostnameModule = defineModule({
  name: 'ansible.builtin.hostname',
  summary: "Sets the host's name, now and at boot: with hostnamectl where it answers, else in /etc/hostname.",
  arguments: {
    name: { type: 'str', required: true },
    use: { type: 'str', choices: ['alpine', 'debian', 'systemd'] },
  },
  async inspect({ name, use }, context) {
    if (name.length > LONGEST_NAME) throw new ModuleFailure(`name cannot be longer than ${LONGEST_NAME} characters`);
    if (!/^\w[\w.-]*$/.test(name))
      throw new ModuleFailure(`'${name}' is no host name: use letters, digits, '-' and '.'`);
    const answers = await probe(context.host, {
      running: sh`uname -n`,
      stored: sh`grep -v '^#' /etc/hostname`,
      hostnamed: sh`[ -d /run/systemd/system ] && [ -S /run/dbus/system_bus_socket ] && command -v hostnamectl`,
      entry: OWN_ENTRY,
    });
    const result = describe(name, answers.entry.stdout);
    const names = [nonEmptyLines(answers.stored.stdout)[0] ?? '', answers.running.stdout];
    const before = names.map((current) => current.trim()).find((current) => current !== name);
    if (before === undefined) return { result };

    const hasHostnamed = use === 'systemd' || (use !== 'alpine' && answers.hostnamed.exitCode === 0);
    const file = hasHostnamed ? {} : await editTextFile(context, { path: '/etc/hostname' }, () => `${name}\n`);
    const rename = hasHostnamed
      ? sh`hostnamectl set-hostname --static --transient --pretty ${name}`
      : sh`hostname ${name}`;
    return {
      result,
      diffs: [{ before: `hostname = ${before}\n`, after: `hostname = ${name}\n` }],
      async apply(host) {
        await file.apply?.(host);
        return describe(name, (await runSteps(host, [rename, OWN_ENTRY])).stdout);
      },
    };
  },
});
