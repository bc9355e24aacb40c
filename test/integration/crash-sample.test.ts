import { describeEtcdCrashes } from '../support/etcd-crashes.js';

describeEtcdCrashes('runs on etcd that die at a seeded sample of their steps', 5);
