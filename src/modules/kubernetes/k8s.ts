import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type Diff, type ModuleContext } from '../../engine/module.js';
import type { PlainRecord } from '../../values/plain.js';
import type { Dict } from '../../values/value.js';
import { dumpYaml } from '../../values/yaml-dump.js';
import { accessArguments } from './api/kubeconfig.js';
import { ApiSession, type Resource } from './api/session.js';
import {
  changeArguments,
  essenceOf,
  pathOf,
  putObject,
  removeObject,
  type Outcome,
  type Target,
} from './converge-object.js';
import { definitionArguments, hasLabels, K8S_GROUPS, readDefinitions } from './definitions.js';
import { textAt, withoutFields } from './fields.js';
import { lookUntil, readiness, waitArguments } from './waiting.js';

const k8sArguments = {
  ...definitionArguments,
  ...changeArguments,
  label_selectors: { type: 'str[]', default: [] },
  delete_all: { type: 'bool', default: false, aliases: ['all'] },
  continue_on_error: { type: 'bool', default: false },
  hidden_fields: { type: 'str[]' },
  ...waitArguments,
  ...accessArguments,
} as const;

/** The server takes a moment to serve a kind that has just been defined. */
const NEW_KIND_WAIT = { wait_sleep: 1, wait_timeout: 3 };

/** One task's objects, in their order. */
class Batch {
  readonly diffs: Diff[] = [];
  private readonly definedGroups = new Set<string | undefined>();
  private readonly isReady: (object: Dict) => boolean;
  private readonly waits: boolean;

  constructor(
    private readonly api: ApiSession,
    private readonly args: Arguments<typeof k8sArguments>,
    private readonly context: ModuleContext,
  ) {
    this.isReady = readiness(args.wait_condition);
    this.waits = args.wait && !context.checkMode;
  }

  async run(definitions: readonly Dict[]): Promise<PlainRecord> {
    const results: PlainRecord[] = [];
    const hasChanged = (): boolean => results.some(({ changed }) => changed);
    for (const definition of definitions) {
      try {
        results.push(await this.converge(definition));
      } catch (error) {
        if (!(error instanceof ModuleFailure)) throw error;
        if (!this.args.continue_on_error)
          throw new ModuleFailure(error.message, {
            ...error.result,
            changed: hasChanged() || error.result.changed === true,
          });
        results.push({ changed: false, result: {}, ...error.result, error: { msg: error.message } });
      }
    }
    return results.length === 1 ? results[0]! : { changed: hasChanged(), result: { results } };
  }

  private async converge(written: Dict): Promise<PlainRecord> {
    const { api, args, context } = this;
    const [apiVersion = '', kind = ''] = [textAt(written, 'apiVersion'), textAt(written, 'kind')];
    const isNewKind = this.definedGroups.has(apiVersion.split('/')[0]);
    const find = (): Promise<Resource | undefined> => api.find(apiVersion, kind);
    const { seen: resource } = await lookUntil(
      context,
      NEW_KIND_WAIT,
      `the kind ${kind}`,
      find,
      (seen) => Boolean(seen) || !isNewKind || context.checkMode,
    );
    if (!resource && args.state === 'absent') return { changed: false, method: 'delete', result: {} };
    if (!resource && isNewKind && context.checkMode) return { changed: true, method: 'create', result: written };
    if (!resource)
      throw new ModuleFailure(
        `Failed to find exact match for ${apiVersion}.${kind} by [kind, name, singularName, shortNames]`,
      );
    const wanted = new Map(written).set('apiVersion', resource.apiVersion).set('kind', resource.kind);
    if (resource.isNamespaced && !textAt(wanted, 'metadata', 'namespace'))
      throw new ModuleFailure(`Namespace is required for ${resource.apiVersion}.${resource.kind}`);
    const target = { api, resource, wanted, isDryRun: context.checkMode };
    if (args.state === 'absent') return this.remove(target);

    const name = textAt(wanted, 'metadata', 'name');
    if (!hasLabels(wanted, args.label_selectors))
      return {
        changed: false,
        result: {},
        msg: `resource 'kind=${resource.kind},name=${name},namespace=${textAt(wanted, 'metadata', 'namespace') ?? 'None'}' filtered by label_selectors.`,
      };
    if (resource.kind === 'CustomResourceDefinition') this.definedGroups.add(textAt(wanted, 'spec', 'group'));
    const outcome = await putObject(target, args);
    if (outcome) return this.finish(target, outcome);
    context.emit({
      type: 'warning',
      message: `resource 'kind=${resource.kind},name=${name}' was not found but will not be created as 'state' parameter has been set to 'patched'`,
    });
    return { changed: false, result: {} };
  }

  private async remove(target: Target): Promise<PlainRecord> {
    const { api, args } = this;
    const { resource, wanted } = target;
    const isNamed = textAt(wanted, 'metadata', 'name') !== undefined;
    const labelSelector = args.label_selectors.join();
    if (!isNamed && !labelSelector && !args.delete_all)
      throw new ModuleFailure(`To remove a ${resource.kind}, give its name, label_selectors or delete_all`);
    const found = isNamed
      ? [await api.get(pathOf(target, wanted))].filter(
          (each): each is Dict => each !== undefined && hasLabels(each, args.label_selectors),
        )
      : await api.list(resource, textAt(wanted, 'metadata', 'namespace'), { labelSelector });
    if (found.length === 0) return { changed: false, method: 'delete', result: {}, ...(this.waits && { duration: 0 }) };
    // All are told to go before any is waited for.
    const outcomes: Outcome[] = [];
    for (const object of found) outcomes.push(await removeObject(target, object, args.delete_options));
    const results: PlainRecord[] = [];
    for (const outcome of outcomes) results.push(await this.finish(target, outcome));
    if (isNamed) return results[0]!;
    return {
      ...results.at(-1),
      changed: outcomes.some(({ changed }) => changed),
      result: results.map(({ result }) => result),
    };
  }

  /** Notes the diff, waits if the task asks for it, and gives the return values. */
  private async finish(target: Target, { changed, method, before, result }: Outcome): Promise<PlainRecord> {
    const { api, args, context } = this;
    const isRemoval = method === 'delete';
    const object = isRemoval ? before! : result;
    const title = `${target.resource.kind} ${textAt(object, 'metadata', 'name') ?? ''}`;
    const shown = (each: Dict): Dict => withoutFields(each, args.hidden_fields);
    const text = (each: Dict | undefined): string => (each ? dumpYaml(shown(essenceOf(each))) : '');
    if (changed && context.diffMode)
      this.diffs.push({
        before: text(before),
        after: text(isRemoval ? undefined : result),
        beforeHeader: title,
        afterHeader: title,
      });
    if (!this.waits) return { changed, method, result: shown(result) };

    const uid = (each: Dict | undefined): string | undefined => textAt(each, 'metadata', 'uid');
    const { seen, isDone, duration } = await lookUntil(
      context,
      args,
      `${title} to ${isRemoval ? 'go' : 'be ready'}`,
      () => api.get(pathOf(target, object)),
      (each) => (isRemoval ? uid(each) !== uid(object) : each !== undefined && this.isReady(each)),
    );
    const values = { changed, method, duration, result: shown(isRemoval ? result : (seen ?? result)) };
    if (!isDone)
      throw new ModuleFailure(
        `"${target.resource.kind}" "${textAt(object, 'metadata', 'name')}": Timed out waiting on resource`,
        values,
      );
    return values;
  }
}

export const k8sModule = defineModule({
  name: 'kubernetes.core.k8s',
  summary: 'Creates, changes or removes Kubernetes objects.',
  groups: K8S_GROUPS,
  arguments: k8sArguments,
  mutuallyExclusive: [
    ['resource_definition', 'src', 'template'],
    ['merge_type', 'apply'],
    ['name', 'generate_name'],
  ],
  async inspect(args, context) {
    if (args.server_side_apply && !args.apply)
      context.emit({ type: 'warning', message: 'server_side_apply has no effect without apply: true' });
    const [definitions, api] = await Promise.all([readDefinitions(context, args), ApiSession.open(context, args)]);
    const batch = new Batch(api, args, context);
    // Only the server can tell what a patch changes, and an object may need the one before it.
    const run = (): Promise<PlainRecord> => batch.run(definitions);
    return context.checkMode ? { result: await run(), diffs: batch.diffs } : { apply: run, diffs: batch.diffs };
  },
});
