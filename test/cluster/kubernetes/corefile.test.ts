import assert from 'node:assert/strict';
import { corednsObjects } from '../../../src/cluster/components/dns/coredns.js';
import { clusterCorefile } from '../../../src/cluster/components/dns/corefile.js';
import { nodeLocalDnsObjects } from '../../../src/cluster/components/dns/node-local-dns.js';
import { plannedCluster, specFrom } from '../specs.js';

// Another text restarts CoreDNS in every cluster.
const PLAIN = `.:53 {
    errors
    health {
        lameduck 5s
    }
    ready
    kubernetes cluster.local in-addr.arpa ip6.arpa {
        pods insecure
        fallthrough in-addr.arpa ip6.arpa
    }
    prometheus :9153
    forward . /etc/resolv.conf
    cache 30
    loop
    reload
    loadbalance
}
`;

const ZONES = [{ zones: ['corp.test'], nameservers: ['192.0.2.53'] }];

async function clusterFrom(variables: object) {
  const { hosts, settings } = await specFrom(variables);
  return plannedCluster(hosts, settings);
}

describe("CoreDNS's Corefile", () => {
  const rows: [variables: object, ...edits: [from: string, to: string][]][] = [
    [{}],
    [{ dns_upstream_forward_extra_opts: {}, old_dns_domains: [], coredns_default_zone_cache_block: 'cache 30\n' }],
    [
      { dns_upstream_forward_extra_opts: { policy: 'sequential', max_fails: 0 } },
      ['resolv.conf', 'resolv.conf {\n        policy sequential\n        max_fails 0\n    }'],
    ],
    ...['', null, true].map((value): (typeof rows)[number] => [
      { dns_upstream_forward_extra_opts: { prefer_udp: value, force_tcp: false } },
      ['resolv.conf', 'resolv.conf {\n        prefer_udp\n    }'],
    ]),
    [
      { coredns_rewrite_block: 'rewrite stop {\r\n  name exact a.test b.test\r\n}\r\n' },
      ['ready\n', 'ready\n    rewrite stop {\n      name exact a.test b.test\n    }\n'],
    ],
    [
      { coredns_default_zone_cache_block: 'cache 600 {\n  prefetch 5\n}\n' },
      ['cache 30', 'cache 600 {\n      prefetch 5\n    }'],
    ],
    [{ coredns_kubernetes_extra_opts: ['ttl 20'] }, ['ip6.arpa\n', 'ip6.arpa\n        ttl 20\n']],
    [
      { old_dns_domains: ['old.test', 'cluster.local'], coredns_kubernetes_extra_domains: 'a.test  b.test' },
      ['cluster.local', 'cluster.local old.test a.test b.test'],
    ],
    [
      { enable_coredns_reverse_dns_lookups: false },
      [' in-addr.arpa ip6.arpa {', ' {'],
      ['        fallthrough in-addr.arpa ip6.arpa\n', ''],
    ],
    [
      { coredns_additional_configs: 'log\n', dns_etchosts: '192.0.2.1 a.test\n' },
      ['    errors', '    log\n    hosts {\n        192.0.2.1 a.test\n        fallthrough\n    }\n    errors'],
    ],
    [
      { coredns_additional_error_config: 'stacktrace\n', coredns_external_zones: ZONES },
      ['errors', 'errors {\n        stacktrace\n    }'],
      ['.:53', 'corp.test {\n    errors {\n        stacktrace\n    }\n    forward . 192.0.2.53\n    cache 30\n}\n.:53'],
    ],
  ];
  for (const [variables, ...edits] of rows)
    it(`follows ${JSON.stringify(variables)}`, async () => {
      const expected = edits.reduce((text, [from, to]) => text.replace(from, to), PLAIN);
      assert.equal(clusterCorefile((await specFrom(variables)).settings), expected);
    });

  it("leaves the errors of the cache's zones as they are", async () => {
    const variables = { enable_nodelocaldns: true, nodelocaldns_external_zones: ZONES };
    const [map] = nodeLocalDnsObjects(await clusterFrom({ ...variables, coredns_additional_error_config: 'x' }));
    assert.deepEqual(map.data.Corefile.match(/^\S+ \{\n +errors\n +bind /gm)?.length, 2);
  });
});

describe("the limits of CoreDNS's pods", () => {
  for (const [variables, limits] of [
    [{}, { memory: '300Mi' }],
    [{ dns_cpu_limit: '500m' }, { memory: '300Mi', cpu: '500m' }],
  ])
    it(`follow ${JSON.stringify(variables)}`, async () => {
      const { spec } = corednsObjects(await clusterFrom(variables)).at(-1);
      assert.deepEqual(spec.template.spec.containers[0].resources.limits, limits);
    });
});
