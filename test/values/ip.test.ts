import assert from 'node:assert/strict';
import fc from 'fast-check';
import { IpAddress, parseIpAddress, parseIpNetwork } from '../../src/values/ip.js';

describe('IP addresses', () => {
  it('reads back every address that it writes', () => {
    const word = fc.oneof(fc.constantFrom(0n, 0n, 0xffffn), fc.bigInt(0n, 0xffffn));
    const ipv6 = fc.array(word, { maxLength: 8 }).map((words) => words.reduce((all, each) => (all << 16n) | each, 0n));
    fc.assert(
      fc.property(ipv6, (value) => {
        for (const address of [new IpAddress(6, value), new IpAddress(4, BigInt.asUintN(32, value))]) {
          assert.deepEqual(parseIpAddress(address.toString()), address);
        }
      }),
      { seed: 1 },
    );
  });

  it('reads no short, padded or impossible form', () => {
    for (const text of [
      '10.1',
      '010.0.0.1',
      '10.0.0.256',
      'fe80::1%eth0',
      '10.0.0.0/33',
      '10.0.0.0/',
      '10.0.0.0/255.0.255.0',
    ]) {
      assert.equal(parseIpNetwork(text), undefined, text);
    }
  });

  it('knows the extent of a network', () => {
    const network = parseIpNetwork('10.0.1.5/255.255.254.0')!;
    assert.deepEqual([network, network.first, network.at(-1n)].map(String), ['10.0.1.5/23', '10.0.0.0', '10.0.1.255']);
    assert.equal(network.at(512n), undefined);
    assert.equal(network.overlaps(parseIpNetwork('10.0.0.0/8')!), true);
    assert.equal(network.overlaps(parseIpNetwork('::/0')!), false);
  });
});
