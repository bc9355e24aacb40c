import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/errors.js';
import { expandHome, isFile } from '../../core/local-paths.js';
import { compareVersions } from '../../values/versions.js';
import { isInside, requireLinksInside, unpack } from '../archive.js';
import { fetchArchive, isWebAddress } from '../fetch.js';
import { checkOut, git } from '../git.js';
import { textAt, type GalaxyServer } from '../server.js';
import type { Session } from '../session.js';
import type { Staging } from '../staging.js';
import { metaFile, noteInstall } from './installed.js';
import type { RoleRequest } from './request.js';

/** Fetches and unpacks a role, and gives its folder and the version that it turned out to be. */
export async function fetchRole(
  request: RoleRequest,
  staging: Staging,
  session: Session,
): Promise<{ folder: string; version: string | undefined }> {
  const { source } = request;
  let { version } = request;
  let archive = staging.newPath();
  if (request.isGit) {
    const checkout = staging.newPath();
    await checkOut(source, version, checkout, session);
    await git(['archive', '--format=tar', `--output=${archive}`, 'HEAD'], session, checkout);
  } else if (isFile(expandHome(source))) {
    archive = expandHome(source);
  } else if (isWebAddress(source) || source.startsWith('file://')) {
    await fetchArchive(source, archive, session);
  } else {
    const { server, url, ...release } = await findOnServers(request, session);
    version = release.version;
    await fetchArchive(url, archive, session, server.get);
  }
  const unpacked = staging.newPath();
  const links = unpack(archive, unpacked, source);
  const folder = roleFolderIn([unpacked]);
  if (folder === undefined) {
    throw new InputError(`${source} is no role: it has no meta/main.yml`, { fix: 'Add that file to the role.' });
  }
  const ownLinks = links.filter((link) => isInside(link, folder));
  requireLinksInside(ownLinks, folder, source);
  noteInstall(folder, version);
  return { folder, version };
}

/** The one nearest to the top: a role's tests may hold more roles. */
function roleFolderIn(folders: readonly string[]): string | undefined {
  if (folders.length === 0) return undefined;
  const inside = (folder: string): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? [join(folder, entry.name)] : [],
    );
  return folders.find((folder) => metaFile(folder)) ?? roleFolderIn(folders.flatMap(inside));
}

interface Release {
  readonly server: GalaxyServer;
  readonly url: string;
  readonly version: string;
}

async function findOnServers({ source, version }: RoleRequest, { servers }: Session): Promise<Release> {
  const [, owner, name] = /^([\w.-]+)\.([\w-]+)$/.exec(source) ?? [];
  if (owner === undefined || name === undefined || /\.(tar\.gz|tgz|tar)$/.test(source)) {
    const fix = 'Write OWNER.ROLE, a URL, an archive that exists, or git+ before a repository.';
    throw new InputError(`The role ${source} was not found`, { fix });
  }
  for (const server of servers) {
    const api = await server.api('v1');
    if (api === undefined) continue;
    const [role] = await server.list(`${api}roles/?${new URLSearchParams({ owner__username: owner, name }).toString()}`);
    if (role === undefined) continue;
    const listUrl = `${api}roles/${textAt(role, 'id')}/versions/?page_size=50`;
    const releases = new Map((await server.list(listUrl)).map((each) => [textAt(each, 'name') ?? '', each]));
    const branch = textAt(role, 'github_branch') ?? 'master';
    const chosen = version ?? newest([...releases.keys()], source) ?? branch;
    if (releases.size > 0 && !releases.has(chosen) && chosen !== branch) {
      const fix = `Choose ${branch}, or one of ${[...releases.keys()].join(', ')}.`;
      throw new InputError(`The role ${source} has no version ${chosen}`, { fix });
    }
    const repository = `${textAt(role, 'github_user')}/${textAt(role, 'github_repo')}`;
    const url = textAt(releases.get(chosen), 'download_url') ?? `https://github.com/${repository}/archive/${chosen}.tar.gz`;
    return { server, url: server.link(url, listUrl), version: chosen };
  }
  const asked = servers.map(({ label }) => label).join(', ');
  throw new InputError(`The role ${source} was not found on ${asked}`, { fix: 'Check its name.' });
}

function newest(versions: string[], role: string): string | undefined {
  const bare = (version: string): string => version.replace(/^v(?=\d)/, '');
  try {
    return versions.sort((one, other) => compareVersions(bare(one), bare(other))).at(-1);
  } catch {
    const fix = `State one of ${versions.join(', ')}.`;
    throw new InputError(`The versions of the role ${role} have no order`, { fix });
  }
}
