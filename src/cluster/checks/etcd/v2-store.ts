// What would make etcd 3.6 panic, and no flush of the v2 API's requests can mend.
import { finding, type Finding } from '../../../core/findings.js';
import { timeoutSignal } from '../../../core/wait-clock.js';
import { NOTHING } from '../../../transport/question.js';
import { etcdCredentialFiles, readCredentials } from '../../components/etcd/client.js';
import { runnerOf } from '../../components/etcd/runners.js';
import { V2_SWITCH } from '../../components/etcd/v2-flush.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { httpRequest } from '../../hosts/http.js';
import { dialTls } from '../../hosts/tls.js';
import { ifServiceFails, throughHost } from '../../hosts/tunnel.js';
import { localEtcd } from '../../spec/addresses/endpoints.js';
import { chosen, listNames, namesOf } from '../../spec/spec.js';
import { isOlder } from '../../spec/versions/compare.js';
import type { LiveCheck } from '../live.js';

const TIMEOUT_MS = 4000;
const NOT_FOUND = 404;

/** The topmost keys, none without the v2 API, or undefined if it will not say. This read writes nothing into the log. */
async function v2Keys(host: ClusterHost): Promise<string[] | undefined> {
  const signal = timeoutSignal(TIMEOUT_MS);
  const credentials = await readCredentials(host, etcdCredentialFiles('admin', host));
  const stream = await dialTls(host.remote, localEtcd(host), credentials, signal);
  const { status, body } = await httpRequest({ path: '/v2/keys', createConnection: () => stream, signal }).finally(() =>
    stream.destroy(),
  );
  if (status !== 200) return status === NOT_FOUND ? [] : undefined;
  return (JSON.parse(body) as { node: { nodes?: { key: string }[] } }).node.nodes?.map(({ key }) => key) ?? [];
}

export const v2StoreCheck: LiveCheck = {
  name: 'etcd-v2-store',
  async run({ cluster: { etcdHosts } }): Promise<Finding[]> {
    const old = etcdHosts.filter(
      ({ survey }) => survey.installed.etcd && isOlder(survey.versions.etcd_version ?? '3.6', '3.6'),
    );
    const upgraded = chosen(old).find(({ settings }) => !isOlder(settings.etcd_version, '3.6'));
    if (!upgraded) return [];
    const members = await Promise.all(old.map((host) => runnerOf(host).read(host, NOTHING)));
    const withV2 = old.filter((_, index) => members[index]!.installed?.has(V2_SWITCH));
    const held = namesOf(old.filter(({ isHeld }) => isHeld));
    if (withV2.length > 0 && held.length > 0) {
      const message = "etcd's v2 API has to be turned off on every member before the first is upgraded to 3.6";
      return [finding({ code: 'limit-too-narrow', hosts: held, message, fix: `Add ${listNames(held)} to --limit.` })];
    }
    // A member that is down is the other checks' to report.
    const answers = await Promise.all(
      withV2.map((host) => throughHost(host.remote, () => v2Keys(host)).catch(ifServiceFails(() => undefined))),
    );
    const keys = [...new Set(answers.flatMap((answer) => answer ?? []))];
    const refusal = finding({
      code: 'version-change-unsafe',
      hosts: namesOf(old),
      message: 'etcd has keys in its v2 store, with which 3.6 does not start',
      evidence: keys,
      fix: 'Move them to the v3 API, delete them with ETCDCTL_API=2 etcdctl rm --recursive, and run the same command again.',
      source: upgraded.source('etcd_version'),
    });
    if (withV2.length === 0 || answers.some(Boolean)) return keys.length > 0 ? [refusal] : [];
    const message = 'no member of etcd says whether its v2 store has keys, with which 3.6 does not start';
    return [
      { ...refusal, message, fix: 'Run apply with the version that is installed until etcd serves, and then upgrade.' },
    ];
  },
};
