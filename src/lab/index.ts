export { testImage } from './artifacts/index.js';
export { createLab } from './create-lab.js';
export type { ExecResult } from './exec-result.js';
export { Lab, openLab, removeLab } from './lab.js';
export type { ExtraNetwork, HostKind, LabOptions } from './options.js';
export type { LabHost } from './record.js';
