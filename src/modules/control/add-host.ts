import { defineModule, ModuleFailure } from '../../engine/module.js';
import { withoutTuples } from '../../values/without-tuples.js';

/** `host:port`, or `[address]:port` for IPv6. */
const WITH_PORT = /^(?:\[(?<address>[^\]]+)\]|(?<plain>[^:]+)):(?<port>\d+)$/;

export const addHostModule = defineModule({
  name: 'ansible.builtin.add_host',
  summary: "Adds a host to this run's inventory. Any other option becomes a variable of the host.",
  rest: 'variables',
  runsOnce: true,
  arguments: {
    name: { type: 'str', aliases: ['host', 'hostname'] },
    groups: { type: 'str[]', aliases: ['group', 'groupname'], default: [] },
    variables: { type: 'dict', required: true },
  },

  async inspect(args, { controller }) {
    if (!args.name) throw new ModuleFailure('name, host or hostname needs to be provided');
    const { address, plain, port } = WITH_PORT.exec(args.name)?.groups ?? {};
    const name = address ?? plain ?? args.name;
    const given = withoutTuples(args.variables);
    const variables = port ? new Map(given).set('ansible_ssh_port', BigInt(port)) : given;
    const groups = [...new Set(args.groups.map((group) => group.trim()).filter(Boolean))];
    const changed = controller.addHost(name, groups, variables);
    return { result: { changed, add_host: { host_name: name, groups, host_vars: variables } } };
  },
});
