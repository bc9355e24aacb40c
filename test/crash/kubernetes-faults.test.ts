import { KUBERNETES_SCENARIOS } from '../support/sweep/scenarios.js';
import { describeSweep } from '../support/sweep/sweep.js';

describeSweep('commands on Kubernetes whose host fails', {
  lab: { kind: 'node', nodes: 2 },
  labs: 1,
  strikes: 8,
  scenarios: KUBERNETES_SCENARIOS,
});
