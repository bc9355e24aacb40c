import { FindingsError } from '../core/errors.js';
import { finding } from '../core/findings.js';

/** This machine cannot give the lab something that it needs. */
export class LabError extends FindingsError {
  constructor(message: string, fix: string, output = '') {
    const evidence = output.trim().split('\n').filter(Boolean).slice(-15);
    super([finding({ code: 'lab-unavailable', message, fix, evidence })]);
  }
}
