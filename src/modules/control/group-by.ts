import { defineModule } from '../../engine/module.js';

export const groupByModule = defineModule({
  name: 'ansible.builtin.group_by',
  summary: "Puts the host in a group of this run's inventory.",
  arguments: { key: { type: 'str', required: true }, parents: { type: 'str[]', default: ['all'] } },

  async inspect(args, { controller }) {
    const group = args.key.replaceAll(' ', '-');
    const parents = args.parents.map((parent) => parent.replaceAll(' ', '-'));
    return { result: { changed: controller.joinGroup(group, parents), add_group: group, parent_groups: parents } };
  },
});
