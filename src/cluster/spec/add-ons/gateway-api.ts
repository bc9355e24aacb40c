import { setting } from '../declare.js';
import * as kind from '../kinds.js';
import { defineAddOn } from './add-on.js';

/** Only the definitions. A controller for them is the user's choice. */
export const gatewayApi = defineAddOn({
  label: 'the Gateway API',
  releases: [
    { version: '1.6.1', defaultFrom: '1.32' },
    { version: '1.4.1', defaultFrom: '1.30' },
    { version: '1.2.1' },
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
