import { setting } from '../declare.js';
import * as kind from '../kinds.js';
import { defineAddOn } from './add-on.js';

/** Only the definitions. A controller for them is the user's choice. */
export const gatewayApi = defineAddOn({
  label: 'the Gateway API',
  releases: [
    {
      version: '1.6.1',
      defaultFrom: '1.32',
      sums: {
        'standard-install.yaml': '24d931f22abd8e40c973264319ead7cfa09d0fb7716b7ab1ee2ff174cb063a73',
        'experimental-install.yaml': 'd7fa77650e4ef28fca0411536fcb5e237deb4d50301cfded3be49d9a1b7bbd02',
      },
    },
    {
      version: '1.4.1',
      defaultFrom: '1.30',
      sums: {
        'standard-install.yaml': '73b91b77f6be023a8c92c969fc664e5bd3b1a28aea59eac9ebc904607354dad2',
        'experimental-install.yaml': '553327e0ff32a1a2be446bf93823c8413cf9253ac6a6d5407eebd1e8d269f69e',
      },
    },
    {
      version: '1.2.1',
      sums: {
        'standard-install.yaml': '97598bf6ab3b33b9b5c5432bdd24de091e4e9c3aa0575ebb0710a2a19cd64d64',
        'experimental-install.yaml': 'd3aa6723a3306770cffb601ee22af3d35da43acfa1ca547fc0d3bce08dad66e7',
      },
    },
  ],
  manifest: {
    repository: 'kubernetes-sigs/gateway-api',
    asset: 'standard-install.yaml',
    alternative: 'experimental-install.yaml',
  },
  namespace: 'kube-system',
  deployment: '',
  definition: 'gateways.gateway.networking.k8s.io',
  names: /gateway\.networking\./,
  variables: {
    gateway_api_channel: setting(kind.oneOf('standard', 'experimental'), 'standard', 'Its channel'),
    gateway_api_experimental_channel: setting(kind.flag, false, 'Older form of `gateway_api_channel: experimental`'),
  },
  configure: (_, objects) => objects,
});
