import { describeEtcdCrashes } from '../support/etcd-crashes.js';

describeEtcdCrashes('runs on etcd that die at every step', 1);
