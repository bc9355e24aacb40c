import type { Finding } from '../../../core/findings.js';
import type { Command } from '../../../transport/command.js';
import type { Question } from '../../../transport/question.js';
import type { ClusterHost, WritableCluster, WritableHost } from '../../hosts/cluster.js';
import type { Forecast } from '../../hosts/forecast.js';
import type { Hindrance, ServiceState } from '../../hosts/units.js';
import type { Environment } from './environment.js';

export interface RunningMember {
  readonly service: ServiceState;
  readonly hindrance?: Hindrance;
  /** Undefined until the member has been set up. */
  readonly installed: Environment | undefined;
  /** The output of the command that was read along. */
  readonly extra: string;
}

/** What runs a member: systemd, or the kubelet. */
export interface Runner {
  /** As messages name it. */
  readonly label: string;
  /** Where its settings are. */
  readonly file: string;
  /** How long a member may take to serve. */
  readonly limitSeconds: number;
  /** Whether the file can change with no restart. */
  readonly takesNotes: boolean;
  read(host: ClusterHost, extra: Question): Promise<RunningMember>;
  /** The state once the forecast's files are written. */
  foresee(host: ClusterHost, state: ServiceState, forecast: Forecast): Promise<ServiceState>;
  /** The file with these settings. */
  text(host: ClusterHost, settings: Environment): Promise<string>;
  /** Without `restart`, the member goes on running. */
  write(host: WritableHost, text: string, restart: boolean): Promise<void>;
  /** Starts the member with its file as it is now, and does not wait. */
  start(cluster: WritableCluster, host: WritableHost): Promise<void>;
  readonly stop: Command;
  describeDeath(host: ClusterHost, state: ServiceState): Promise<Finding | undefined>;
}
