import { defineModule, ModuleFailure } from '../../engine/module.js';
import type { Dict } from '../../values/value.js';
import { accessArguments } from './api/kubeconfig.js';
import { ApiSession } from './api/session.js';
import { K8S_GROUPS, nameArguments } from './definitions.js';
import { withoutFields } from './fields.js';
import { lookUntil, readiness, waitArguments } from './waiting.js';

export const k8sInfoModule = defineModule({
  name: 'kubernetes.core.k8s_info',
  summary: 'Lists Kubernetes objects, and can wait until they are ready.',
  groups: K8S_GROUPS,
  arguments: {
    ...nameArguments,
    kind: { type: 'str', required: true },
    label_selectors: { type: 'str[]', default: [] },
    field_selectors: { type: 'str[]', default: [] },
    hidden_fields: { type: 'str[]' },
    ...waitArguments,
    ...accessArguments,
  },
  async inspect(args, context) {
    const { api_version, kind, name, namespace } = args;
    const isReady = readiness(args.wait_condition);
    const api = await ApiSession.open(context, args);
    const resource = await api.find(api_version, kind);
    if (!resource)
      return {
        result: {
          resources: [],
          api_found: false,
          msg: `Failed to find API for resource with apiVersion "${api_version}" and kind "${kind}"`,
        },
      };

    const look = async (): Promise<Dict[]> => {
      // A user may be allowed to get an object, and not to list its kind.
      if (name && (namespace || !resource.isNamespaced))
        return [await api.get(resource.path(namespace, name))].filter((each) => each !== undefined);
      const fields = [...args.field_selectors, ...(name ? [`metadata.name=${name}`] : [])];
      return api.list(resource, namespace, {
        labelSelector: args.label_selectors.join(),
        fieldSelector: fields.join(),
      });
    };
    const subject = [kind, name].filter(Boolean).join(' ');
    const { seen, isDone, duration } = await lookUntil(
      context,
      args,
      `${subject} to be ready`,
      look,
      (objects) => !args.wait || (objects.length > 0 && objects.every(isReady)),
    );
    if (!isDone && seen.length > 0)
      throw new ModuleFailure(
        `Failed to gather information about ${resource.kind}(s) even after waiting for ${duration} seconds`,
      );
    return { result: { resources: seen.map((object) => withoutFields(object, args.hidden_fields)), api_found: true } };
  },
});
