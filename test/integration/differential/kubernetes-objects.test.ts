import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { $ } from 'zx';
import { startApiServer } from '../../support/api-server.js';
import { chartFiles, deploymentText, realHelm } from '../../support/helm.js';
import { scratchFiles } from '../../support/scratch-files.js';
import { parse } from 'yaml';
import { comparePasses, scenarioFile, type Stage } from './scenario.js';

const name = 'kubernetes-objects';
const MAPS = '/api/v1/namespaces/default/configmaps';
const NOTE = 'kubectl.kubernetes.io/last-applied-configuration';

const chart = {
  'map.yml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: "helm-{{ .Release.Name }}" }\ndata: { colour: {{ .Values.colour }} }',
};
const nextChart = Object.entries(chartFiles('shop', chart, '2.0.0')).map(([file, text]) => [`next/${file}`, text]);

describe('kubernetes-objects, compared with Ansible', function () {
  this.timeout(600_000);
  let server: Awaited<ReturnType<typeof startApiServer>>;
  let stage: Stage;
  after(() => server?.stop());

  before(async () => {
    const { program: helm } = await realHelm();
    server = await startApiServer('1.34.3', () => ({}));
    const { api, root, port } = server;
    const charts = scratchFiles({
      ...chartFiles('shop', chart),
      ...Object.fromEntries(nextChart),
      'values.yml': 'colour: green\nsize: 2',
    });
    const admin = await $({ quiet: true })`cat ${root}/etc/kubernetes/super-admin.conf`.text();
    const [address, kubeconfig, inventory] = [
      `https://127.0.0.1:${port}`,
      join(charts, 'config'),
      join(charts, 'hosts.json'),
    ];
    writeFileSync(kubeconfig, admin.replace(/server: .*/, `server: ${address}`), { mode: 0o600 });
    const node1 = {
      ansible_connection: 'local',
      ansible_python_interpreter: '{{ ansible_playbook_python }}',
      server: address,
      kubeconfig,
      helm,
      charts,
    };
    writeFileSync(inventory, JSON.stringify({ all: { hosts: { node1 } } }));

    const map = (mapName: string, data: object, metadata = {}) =>
      api.send('POST', MAPS, { metadata: { name: mapName, ...metadata }, data });
    for (const each of ['given', 'replaced', 'doomed', 'shared']) await map(each, { a: '1', gone: 'soon' });
    await map('same', { a: '1' });
    await map('old', {}, { labels: { old: 'yes' } });
    const annotations = {
      [NOTE]: JSON.stringify({ metadata: { name: 'applied' }, data: { kept: 'old', dropped: 'old' } }),
    };
    await map('applied', { kept: 'old', dropped: 'old', foreign: 'stays' }, { annotations });
    await api.send('POST', '/apis/apps/v1/namespaces/default/deployments', parse(deploymentText('web', 'web')));

    const env = { PATH: `${dirname(helm)}:${process.env.PATH}`, HOME: charts, KUBECONFIG: kubeconfig };
    const shell = (script: string) => $({ cwd: charts, env, quiet: true })`sh -ec ${script}`;
    await shell(scenarioFile(name, 'setup.sh'));
    stage = {
      inventory,
      async exec(script) {
        const maps = await api.list<{ metadata: { name: string }; data?: object }>(MAPS);
        const lines = maps.map(({ metadata, data }) => `${metadata.name} ${JSON.stringify(data)}\n`);
        return { stdout: lines.join('') + (await shell(script)).stdout };
      },
    };
  });

  comparePasses(
    {
      name,
      unsharedInCheckMode: ['status'],
      volatile: [
        'uid',
        'resourceVersion',
        'creationTimestamp',
        'managedFields',
        'lastTransitionTime',
        'duration',
        'updated',
        'command',
        'stdout',
        'stderr',
      ],
    },
    () => stage,
  );
});
