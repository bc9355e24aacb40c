import { ETCD_SCENARIOS } from '../support/sweep/scenarios.js';
import { describeSweep } from '../support/sweep/sweep.js';

describeSweep('commands on etcd whose host fails', {
  lab: { kind: 'systemd', nodes: 3 },
  labs: 4,
  strikes: 24,
  scenarios: ETCD_SCENARIOS,
});
