import { sh, type Command } from '../../../transport/command.js';
import { flag } from '../../support/system-tools.js';
import type { GitRequest, Target } from './repository.js';

type Steps = (Command | undefined)[];

/** A commit that no name leads to may lie at any depth. */
function depthOption({ depth = 0, refspec }: GitRequest, target: Target): string[] {
  return depth > 0 && (target.kind !== 'commit' || refspec) ? ['--depth', String(depth)] : [];
}

export function cloneSteps(request: GitRequest, target: Target): Steps {
  const { bare, remote, refspec, single_branch } = request;
  const depth = depthOption(request, target);
  const options = [
    ...(bare ? ['--bare'] : ['--origin', remote]),
    ...depth,
    ...flag('--single-branch', single_branch),
    ...(target.kind !== 'commit' && (single_branch || depth.length > 0) ? ['--branch', target.name] : []),
    ...flag('--reference', request.reference),
  ];
  return [
    sh`git clone -q ${options} -- "$repo" "$dest"`,
    sh`cd -- "$dest"`,
    bare && remote !== 'origin' ? sh`git remote add ${remote} "$repo"` : undefined,
    refspec ? sh`git fetch -q ${depth} ${remote} ${refspec}` : undefined,
  ];
}

export function fetchSteps(request: GitRequest, target: Target, urlChanged: boolean): Steps {
  const { bare, remote, refspec } = request;
  const depth = depthOption(request, target);
  const branches = (name: string): string => `+refs/heads/${name}:refs/${bare ? 'heads' : `remotes/${remote}`}/${name}`;
  const own = {
    branch: [branches(target.name)],
    tag: [`+refs/tags/${target.name}:refs/tags/${target.name}`],
    commit: [],
  }[target.kind];
  const isNarrow = depth.length > 0 || (request.single_branch && target.kind !== 'commit');
  const refspecs = [...(isNarrow ? own : ['--tags', branches('*')]), ...(refspec ? [refspec] : [])];
  return [
    sh`cd -- "$dest"`,
    urlChanged ? sh`git remote set-url ${remote} "$repo" 2>/dev/null || git remote add ${remote} "$repo"` : undefined,
    sh`git fetch -q ${depth} ${flag('--force', request.force)} ${remote} ${refspecs}`,
  ];
}

export function checkoutSteps(request: GitRequest, { kind, name }: Target): Steps {
  const revision = {
    branch: `refs/${request.bare ? 'heads' : `remotes/${request.remote}`}/${name}`,
    tag: `refs/tags/${name}`,
    commit: name,
  }[kind];
  const verification = request.verify_commit
    ? sh`git ${kind === 'tag' ? 'verify-tag' : 'verify-commit'} ${revision}`
    : undefined;
  if (request.bare) return [verification];
  const update = [
    '--init',
    '--recursive',
    ...flag('--remote', request.track_submodules),
    ...flag('--force', request.force),
  ];
  return [
    sh`git rev-parse -q --verify ${`${revision}^{commit}`} >/dev/null || { echo ${`Failed to checkout ${name}`} >&2; false; }`,
    verification,
    sh`git checkout -q --force ${kind === 'branch' ? ['-B', name] : ['--detach']} ${revision} --`,
    request.recursive
      ? sh`[ ! -f .gitmodules ] || { git submodule -q sync && git submodule -q update ${update}; }`
      : undefined,
  ];
}
