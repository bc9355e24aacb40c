import { Worker } from 'node:worker_threads';
import { printError } from '../../report/errors.js';
import { ignore } from '../../transport/abort.js';

export const INTERRUPTED = 130;

/** The hosts are given up before this, so only work on the controller is still under way. */
const EXIT_AFTER_MS = 4000;
const KILL_AFTER_MS = 4500;
const STOPPED_SHORT = 'Interrupted before the run could end in good order. Run the same command again to finish.';

/**
 * Signal handlers run between turns of the event loop, so never during a regular expression or a template that does
 * not end. Another thread can hear the signal, though only through Node's internals, and can only kill the process.
 */
const WATCHDOG = `
const { startListeningIfSignal } = require('internal/process/signal');
const kill = () => {
  try { require('node:fs').writeSync(2, ${JSON.stringify(`${STOPPED_SHORT}\n`)}); }
  finally { process.kill(process.pid, 'SIGKILL'); }
};
for (const name of ['SIGINT', 'SIGTERM']) {
  process.on(name, () => setTimeout(kill, ${KILL_AFTER_MS}));
  startListeningIfSignal(name);
}
require('node:worker_threads').parentPort.ref();`;

/** Aborted by SIGINT or SIGTERM, so that work can end in good order however long it takes. A second signal exits. */
export function patientInterruptSignal(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    if (controller.signal.aborted) process.exit(INTERRUPTED);
    controller.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  return controller.signal;
}

/** The same, and the process is gone within five seconds whatever it is doing. */
export function interruptSignal(exitCode = INTERRUPTED): AbortSignal {
  const signal = patientInterruptSignal();
  const exit = (): void => {
    // With an exit code set, the command has had its say and something merely lingers.
    if (process.exitCode === undefined) printError(STOPPED_SHORT);
    process.exit(process.exitCode ?? exitCode);
  };
  signal.addEventListener('abort', () => setTimeout(exit, EXIT_AFTER_MS).unref());
  new Worker(WATCHDOG, { eval: true, execArgv: ['--expose-internals'], env: {} }).on('error', ignore).unref();
  return signal;
}
