import { testImage } from '../../src/lab/index.js';
import type { Lab } from '../../src/lab/index.js';
import { eventually, kubectl, onEveryHost } from './cluster.js';

const PORT = 8080;
const ANSWERS = '/var/answers';
const SERVE = `trap 'sleep 1; exit' TERM; mkdir -p /www; echo hello > /www/index.html; httpd -f -p ${PORT} -h /www & wait`;

/** Two pods on different nodes behind a Service, of which a budget keeps one. */
export async function deployApp(lab: Lab): Promise<void> {
  const labels = { app: 'app' };
  const container = {
    ...{ name: 'app', image: testImage, command: ['sh', '-c', SERVE] },
    readinessProbe: { tcpSocket: { port: PORT }, periodSeconds: 5 },
  };
  const apart = { labelSelector: { matchLabels: labels }, topologyKey: 'kubernetes.io/hostname' };
  const spec = {
    containers: [container],
    tolerations: [{ key: 'node-role.kubernetes.io/control-plane' }].map((each) => ({ ...each, operator: 'Exists' })),
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
  };
  await kubectl(lab, 'create', 'deployment', 'app', '--replicas', '0', '--image', testImage);
  await kubectl(
    lab,
    'patch',
    'deployment/app',
    '--type',
    'merge',
    '-p',
    JSON.stringify({ spec: { replicas: 2, template: { spec } } }),
  );
  await kubectl(lab, 'expose', 'deployment/app', '--port', String(PORT));
  await kubectl(lab, 'create', 'poddisruptionbudget', 'app', '--selector', 'app=app', '--min-available', '1');
  await kubectl(lab, 'rollout', 'status', 'deployment/app', '--timeout', '120s');
}

/** Each request is a process of its own, so that one which hangs holds up no other. */
const askForEver = (address: string) => `exec 4<> <(:)
while :; do
  (exec 3<>/dev/tcp/${address}/${PORT} && printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3 && read -rt 1 line <&3 &&
    [[ $line = *200* ]] && echo $EPOCHREALTIME) &
  read -rt 0.1 -u 4
done`;

const UNIT = `[Service]
ExecStartPre=/bin/date +%%s.%%N_start
ExecStart=/bin/bash /var/ask.sh
StandardOutput=append:${ANSWERS}
StandardError=null
TasksMax=infinity
[Install]
WantedBy=multi-user.target`;

/**
 * Does the work while every host asks the app ten times a second. Gives each host's longest time without an answer,
 * other than one in which it booted.
 */
export async function longestGaps(lab: Lab, work: () => Promise<unknown>): Promise<Record<string, number>> {
  const address = await kubectl(lab, 'get', 'service/app', '-o', 'jsonpath={.spec.clusterIP}');
  await onEveryHost(
    lab,
    `cat > /var/ask.sh <<'END'\n${askForEver(address)}\nEND
    cat > /etc/systemd/system/ask.service <<'END'\n${UNIT}\nEND
    rm -f ${ANSWERS}; systemctl enable --quiet --now ask`,
  );
  let times: string[];
  try {
    await eventually(() => onEveryHost(lab, `grep -qv start ${ANSWERS}`), 30);
    await work();
  } finally {
    const end = `now=$(date +%s.%N); systemctl disable --quiet --now ask; echo $now | sort -n - ${ANSWERS}`;
    times = await onEveryHost(lab, end);
  }
  const longest = (lines: string) => {
    // The line of a start is no number, and so has no gap on either side. There has to be an answer after it.
    const seconds = lines.split('\n').map(Number);
    if (Number.isNaN(seconds.at(-2))) return Infinity;
    return seconds.slice(1).reduce((most, time, index) => Math.max(most, time - seconds[index]! || 0), 0);
  };
  return Object.fromEntries(lab.hosts.map(({ name }, index) => [name, Number(longest(times[index]!).toFixed(2))]));
}
