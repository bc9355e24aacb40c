import type { LiveCheck } from '../live.js';
import { bindAddressCheck, resolverCheck } from './addresses.js';
import { artifactCheck } from './artifacts.js';
import { bundleCheck } from './bundle.js';
import { cgroupControllerCheck, cgroupDriverCheck, cgroupVersionCheck } from './cgroups.js';
import { clockCheck } from './clock.js';
import { diskSpeedCheck } from './disk-speed.js';
import { dropInCheck } from './drop-ins.js';
import { folderCheck } from './folders.js';
import { kernelModuleCheck } from './kernel-modules.js';
import { nameCheck } from './names.js';
import { ownershipCheck } from './ownership.js';
import { packageCheck } from './packages.js';
import { portCheck } from './ports.js';
import { installedProgramCheck, replacedProgramCheck } from './programs.js';
import { droppedRoleCheck } from './roles.js';
import { scheduleCheck } from './schedules.js';
import { sizeCheck } from './size.js';
import { swapCheck } from './swap.js';
import { systemCheck } from './system.js';

export const hostChecks: readonly LiveCheck[] = [
  // First, so that it has the connection to itself.
  clockCheck,
  ...[systemCheck, ownershipCheck, droppedRoleCheck, nameCheck, bindAddressCheck, resolverCheck, portCheck],
  ...[sizeCheck, swapCheck, cgroupControllerCheck, cgroupDriverCheck, cgroupVersionCheck, kernelModuleCheck],
  ...[packageCheck, folderCheck, diskSpeedCheck, installedProgramCheck, artifactCheck, bundleCheck, scheduleCheck],
  ...[dropInCheck, replacedProgramCheck],
];
