// Whether the packages that `apply` would install are to be had. A host that lacks none is asked nothing.
import { finding, type Finding } from '../../../core/findings.js';
import { sh, type Command } from '../../../transport/command.js';
import { lastLines } from '../../../transport/errors.js';
import { askHost } from '../../../transport/probe.js';
import { proxyEnvironment } from '../../spec/addresses/http-proxy.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { missingCommands, missingPackages, modulePackages, type ModulePackage } from '../../hosts/needs.js';
import { moduleFilePattern, modulesIn } from '../../hosts/system.js';
import { eachHost } from '../live.js';

/** Fetches them into a scratch folder. The host's lists may be old or empty, so the second try has fresh ones. */
function askApt(packages: readonly string[]): Command {
  return sh`dir=$(mktemp -d) && trap 'rm -rf "$dir"' EXIT && cd "$dir" && mkdir -p lists/partial && chmod 755 . || exit
    chown _apt . 2>/dev/null
    apt="apt-get -qq -o Acquire::Retries=1 -o Acquire::Languages=none -o Dir::Cache=$dir"
    $apt download ${packages} 2>/dev/null && exit
    $apt -o Dir::State::lists="$dir/lists" update
    $apt -o Dir::State::lists="$dir/lists" download ${packages}`;
}

/** With `modules`, it prints those of them that the package holds. */
function askDnf(name: string, modules: readonly string[] | undefined): Command {
  const query = sh`dnf --quiet --assumeyes repoquery`;
  return modules
    ? sh`files=$(${query} --list ${name}) && [ -n "$files" ] && { echo "$files" | grep -oE ${moduleFilePattern(modules)}; true; }`
    : sh`${query} ${name} | grep -q .`;
}

function unavailable(host: ClusterHost, packages: string, reason: string, fix: string, stderr = ''): Finding {
  return finding({
    code: 'package-unavailable',
    hosts: [host.name],
    message: `${host.name} lacks ${packages}, and ${reason}`,
    evidence: lastLines(stderr),
    fix,
    source: host.source(),
  });
}

async function repositoryFindings(cluster: Cluster, host: ClusterHost, packages: string[]): Promise<Finding[]> {
  const { name, survey } = host;
  const ofKernels = modulePackages(cluster, host);
  const kernelOf = (wanted: string): ModulePackage | undefined => ofKernels.find((each) => each.name === wanted);
  const proxy = Object.entries(proxyEnvironment(cluster, host)).map(([key, value]) => `${key}=${value}`);
  const exports = proxy.length > 0 ? sh`export ${proxy};` : sh``;
  const questions =
    survey.packageManager === 'apt'
      ? [[packages.join(', '), askApt(packages)] as const]
      : packages.map((each) => [each, askDnf(each, kernelOf(each)?.modules)] as const);
  const { answers } = await askHost(
    host.remote,
    Object.fromEntries(questions.map(([subject, question]) => [subject, sh`${exports} ${question}`])),
    { signal: cluster.signal },
  );
  return Object.entries(answers).flatMap(([subject, { exitCode, stdout, stderr }]) => {
    const kernel = kernelOf(subject);
    const reason = `${survey.packageManager} cannot get ${kernel ? subject : 'that'} from its repositories`;
    const mend = "Mend the host's repositories or set http_proxy, or install that by hand.";
    if (!kernel) return exitCode === 0 ? [] : unavailable(host, subject, reason, mend, stderr);
    const lacking = kernel.modules.filter((module) => !modulesIn(stdout).includes(module));
    if (lacking.length === 0) return [];
    const what = `${lacking.join(', ')} for its kernel ${kernel.release}`;
    if (exitCode === 0)
      return unavailable(host, what, `${subject} does not hold that`, 'Use a kernel that has those modules.');
    const newer = `A repository drops old kernels: run \`dnf install kernel-modules-extra\` on ${name}, and reboot it.`;
    return unavailable(host, what, reason, `${mend}\n${newer}`, stderr);
  });
}

export const packageCheck = eachHost('packages', (host, { cluster, supplies, withKubernetes, purpose }) => {
  const { packageManager, resources } = host.survey;
  if (purpose !== 'preflight' || !withKubernetes || !host.isNode || host.isHeld) return [];
  const packages = missingPackages(cluster, host);
  const lacking = (packageManager ? packages : missingCommands(host)).join(', ');
  if (!lacking) return [];
  const hasReadOnlyUsr = resources.folders.get('/usr')?.mountOptions.includes('ro');
  if (!packageManager || hasReadOnlyUsr) {
    const reason = hasReadOnlyUsr ? 'its /usr is read-only' : 'it has neither apt nor dnf';
    const fix = "Install that with the system's own tools, or put it in the host's image.";
    return [{ ...unavailable(host, lacking, `tsprov cannot install that: ${reason}`, fix), code: 'host-unsupported' }];
  }
  // With a bundle, its own check names the packages.
  return supplies.bundle ? [] : repositoryFindings(cluster, host, packages);
});
