import { defineModule, ModuleFailure } from '../../engine/module.js';
import { probe, runSteps } from '../support/system-tools.js';
import { checkoutFrom, checkoutQuestions, gitArguments, gitSetup, refsQuestion, targetFrom } from './git/repository.js';
import { checkoutSteps, cloneSteps, fetchSteps } from './git/steps.js';

export const gitModule = defineModule({
  name: 'ansible.builtin.git',
  summary: 'Keeps a git checkout at a branch, tag or commit.',
  arguments: gitArguments,

  async inspect(request, { host, checkMode }) {
    const { dest, clone, update, force } = request;
    if (!dest && clone) throw new ModuleFailure('the destination directory must be specified unless clone=no');
    if (request.accept_hostkey && request.accept_newhostkey) {
      throw new ModuleFailure('parameters are mutually exclusive: accept_hostkey|accept_newhostkey');
    }
    // Without `update`, the remote is asked only once the checkout is known to be missing.
    const refs = refsQuestion(request);
    const answers = await probe(host, { ...checkoutQuestions(request), refs: update ? refs : undefined });
    const checkout = checkoutFrom(answers, request);
    const before = checkout?.head ?? null;
    if (checkout && !update) return { result: { before, after: before } };
    if (checkout?.isModified && !force) {
      throw new ModuleFailure(`Local modifications exist in the destination: ${dest} (force=no).`, { before });
    }
    const target = targetFrom((update ? answers : await probe(host, { refs })).refs, request);
    if (!checkout && !clone) return { result: { before, after: target.commit, changed: true } };

    const urlChanged = checkout !== undefined && !sameUrl(checkout.url, target.url);
    const result = {
      before,
      remote_url_changed: checkout && urlChanged,
      msg: checkout?.isModified ? `Local modifications exist in the destination: ${dest}` : undefined,
    };
    const changedAnyway = urlChanged || checkout?.isModified === true;
    if (checkMode)
      return {
        result: { ...result, after: target.commit, changed: changedAnyway || !before?.startsWith(target.commit) },
      };
    return {
      result,
      async apply(machine) {
        const obtain = checkout ? fetchSteps(request, target, urlChanged) : cloneSteps(request, target);
        await runSteps(machine, [gitSetup(request), ...obtain, ...checkoutSteps(request, target)]);
        const now = checkoutFrom(await probe(machine, checkoutQuestions(request)), request);
        return {
          after: now?.head,
          changed: changedAnyway || now?.head !== checkout?.head || now?.submodules !== checkout?.submodules,
        };
      },
    };
  },
});

function sameUrl(...urls: [string, string]): boolean {
  const [first, second] = urls.map((url) => url.replace(/\/+$/, ''));
  return first === second;
}
