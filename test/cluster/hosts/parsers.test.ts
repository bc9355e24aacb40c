import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseWalHead } from '../../../src/cluster/hosts/member-data.js';
import { firstFatalLine } from '../../../src/cluster/hosts/logs.js';
import { parseAssignments } from '../../../src/cluster/hosts/read.js';
import { parseAddresses } from '../../../src/cluster/hosts/survey.js';
import { parseUnitState } from '../../../src/cluster/hosts/units.js';
import { environmentFile } from '../../../src/cluster/hosts/write.js';

describe('what hosts print', () => {
  it('tells the addresses that the cluster may bind from the others', () => {
    const output = [
      '1: lo    inet 127.0.0.1/8 scope host lo\\       valid_lft forever',
      '2: eth0    inet 10.0.0.5/24 metric 100 brd 10.0.0.255 scope global dynamic eth0\\       valid_lft 86000sec',
      '2: eth0    inet6 2001:db8::5/64 scope global \\       valid_lft forever',
      '2: eth0    inet6 2001:db8::77/64 scope global temporary dynamic \\       valid_lft 100sec',
      '2: eth0    inet6 fe80::1/64 scope link \\       valid_lft forever',
      '3: tun0    inet 10.8.0.2 peer 10.8.0.1/32 scope global tun0\\       valid_lft forever',
      '4: docker0    inet 172.17.0.1/16 brd 172.17.255.255 scope global docker0\\       valid_lft forever',
      '5: kube-ipvs0    inet 10.233.0.1/32 scope global kube-ipvs0\\       valid_lft forever',
    ].join('\n');
    const found = parseAddresses(output, 'default via 10.0.0.1 dev eth0 proto dhcp');
    assert.equal(found.length, 8);
    assert.deepEqual(
      found.filter(({ isCandidate }) => isCandidate).map(({ address, hasDefaultRoute }) => [address, hasDefaultRoute]),
      [
        ['10.0.0.5', true],
        ['2001:db8::5', true],
        ['10.8.0.2', false],
      ],
    );
  });

  const phases = {
    'LoadState=loaded ActiveState=active SubState=running Job=': 'running',
    'LoadState=loaded ActiveState=activating SubState=start Job=7': 'starting',
    'LoadState=loaded ActiveState=inactive SubState=dead Job=7': 'starting',
    'LoadState=loaded ActiveState=activating SubState=auto-restart Job=': 'dead',
    'LoadState=loaded ActiveState=failed SubState=failed Job=': 'dead',
    'LoadState=loaded ActiveState=inactive SubState=dead Job=': 'stopped',
    'LoadState=not-found ActiveState=inactive SubState=dead Job=': 'absent',
  };
  for (const [shown, phase] of Object.entries(phases)) {
    it(`takes ${shown} as ${phase}`, () => assert.equal(parseUnitState(shown.replaceAll(' ', '\n')).phase, phase));
  }

  it('finds the line that ended a process among others that look bad', () => {
    const log = [
      '{"level":"warn","msg":"rejected connection","error":"EOF"}',
      '{"level":"fatal","msg":"discovery failed","error":"listen tcp 10.0.0.1:2380: bind: address already in use","stacktrace":"..."}',
      'etcd.service: Main process exited, code=exited, status=1/FAILURE',
    ];
    assert.equal(firstFatalLine(log), 'discovery failed: listen tcp 10.0.0.1:2380: bind: address already in use');
    assert.equal(firstFatalLine(log.toSpliced(1, 1)), undefined);
  });

  it('reads back every value of an environment file', () => {
    const value = fc.string({ unit: 'grapheme' }).filter((text) => !/[\p{Cc}\u2028\u2029]/u.test(text));
    const check = (text: string) => assert.equal(parseAssignments(environmentFile([['A', text]])).get('A'), text);
    fc.assert(fc.property(fc.oneof(value, fc.string()), check), { seed: 1 });
  });

  it("reads any pair of IDs from the head of etcd's log, and survives any bytes", () => {
    const varint = (value: bigint): number[] =>
      value < 128n ? [Number(value)] : [Number(value & 127n) | 128, ...varint(value >> 7n)];
    const frame = (record: number[]) => [
      record.length,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      ...record,
      ...Array(-record.length & 7).fill(0),
    ];
    const id = fc.bigInt({ min: 1n, max: 2n ** 64n - 1n });
    const check = (member: bigint, cluster: bigint) => {
      const metadata = [8, ...varint(member), 16, ...varint(cluster)];
      const head = Buffer.from([
        ...frame([8, 4, 16, 0]),
        ...frame([8, 1, 16, ...varint(4000000000n), 26, metadata.length, ...metadata]),
      ]);
      assert.deepEqual(parseWalHead(head), { memberId: String(member), clusterId: String(cluster) });
    };
    fc.assert(fc.property(id, id, check), { seed: 1 });
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 128 }), (bytes) => parseWalHead(Buffer.from(bytes)) === undefined),
      { seed: 1 },
    );
  });
});
