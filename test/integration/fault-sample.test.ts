import { ETCD_SCENARIOS } from '../support/sweep/scenarios.js';
import { describeSweep, shuffled } from '../support/sweep/sweep.js';

describeSweep('a sample of the commands on etcd whose host fails', {
  lab: { kind: 'systemd', nodes: 3 },
  labs: 2,
  strikes: 3,
  scenarios: shuffled(ETCD_SCENARIOS, ({ name }) => name).slice(0, 2),
});
