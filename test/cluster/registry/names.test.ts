import assert from 'node:assert/strict';
import fc from 'fast-check';
import { endpointsOf } from '../../../src/cluster/supply/registry/endpoints.js';
import { parseImage } from '../../../src/cluster/supply/registry/reference.js';
import { InputError } from '../../../src/core/errors.js';
import { specFrom } from '../specs.js';

const digest = `sha256:${'a'.repeat(64)}`;

describe('image names', () => {
  const names = {
    busybox: 'docker.io/library/busybox:latest',
    'docker.io/nginx:1': 'docker.io/library/nginx:1',
    'rancher/x:v1': 'docker.io/rancher/x:v1',
    'localhost/x': 'localhost/x:latest',
    'mirror:5000/a/b:1': 'mirror:5000/a/b:1',
    [`quay.io/a:1@${digest}`]: `quay.io/a@${digest}`,
  };
  for (const [given, name] of Object.entries(names))
    it(`reads ${given}`, () => assert.equal(parseImage(given).name, name));

  it('refuses any text, or gives a name that reads the same and cannot leave its URL', () => {
    const piece = fc.constantFrom('a', 'b.io', '/', '/', ':', '1', '..', '?', ' ', `@${digest}`);
    const property = fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      let image;
      try {
        image = parseImage(pieces.join(''));
      } catch (error) {
        return assert.ok(error instanceof InputError);
      }
      assert.deepEqual(parseImage(image.name), image);
      const path = `/v2/${image.repository}/manifests/${image.version}`;
      assert.equal(new URL(path, 'https://registry.invalid').pathname, path);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe('where an image is asked for', () => {
  const mirrors = [
    { host: 'https://a.invalid/' },
    { host: 'http://b.invalid/v2/hub', override_path: true, capabilities: ['pull'] },
  ];
  const variables = {
    containerd_registries_mirrors: [{ prefix: 'docker.io', mirrors }],
    containerd_registry_auth: [{ registry: 'docker.io', auth: 'aHVi' }],
  };
  const cases = {
    'nginx:1': ['https://a.invalid/v2', 'https://registry-1.docker.io/v2 aHVi'],
    [`nginx@${digest}`]: ['https://a.invalid/v2', 'http://b.invalid/v2/hub', 'https://registry-1.docker.io/v2 aHVi'],
    'quay.io/a:1': ['https://quay.io/v2'],
    'localhost:5000/a:1': ['https://localhost:5000/v2', 'http://localhost:5000/v2'],
  };
  for (const [image, expected] of Object.entries(cases)) {
    it(image, async () => {
      const endpoints = endpointsOf(parseImage(image), (await specFrom(variables)).hosts[0]!.settings);
      assert.deepEqual(
        endpoints.map(({ url, login = '' }) => `${url} ${login}`.trim()),
        expected,
      );
    });
  }
});
