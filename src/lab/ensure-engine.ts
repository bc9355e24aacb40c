import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { labCacheDir, withBuildLock } from './cache.js';
import { connectEngine, type Engine } from './engine.js';
import { LabError } from './errors.js';
import type { LabContext } from './options.js';
import { canInstallPackages, programEnvironment, requirePrograms, runProgram } from './programs.js';
import type { Route } from './route.js';

/** With these the engine adds no firewall rule, and nothing leaves the lab. */
const offlineFlags = ['--iptables=false', '--ip-masq=false', '--ip-forward=false'];
const startTimeoutMs = 90_000;

const runningEngine = (): Promise<Engine | undefined> => connectEngine().catch(() => undefined);

/** The engine that is running. With none, root on Debian or Ubuntu gets the distribution's installed and started. */
export async function ensureEngine(route: Route, context: LabContext): Promise<Engine> {
  if (process.env.DOCKER_HOST || !canInstallPackages()) return connectEngine();
  const start = async (): Promise<Engine> => (await runningEngine()) ?? startEngine(route, context);
  return (await runningEngine()) ?? withBuildLock('engine', context, start);
}

async function startEngine(route: Route, context: LabContext): Promise<Engine> {
  await requirePrograms({ dockerd: 'docker.io' }, context);
  context.emit?.({ type: 'notice', message: 'No container engine was running: starting dockerd, which stays up' });
  if (existsSync('/run/systemd/system')) {
    await runProgram(['systemctl', 'start', 'docker'], context);
    return connectEngine();
  }
  const logFile = join(labCacheDir(), 'dockerd.log');
  const log = await open(logFile, 'w');
  const daemon = spawn('dockerd', route === 'packages' ? offlineFlags : [], {
    cwd: '/',
    detached: true,
    stdio: ['ignore', log.fd, log.fd],
    env: programEnvironment(),
  });
  daemon.unref();
  await log.close();

  const deadline = Date.now() + startTimeoutMs;
  for (;;) {
    await sleep(300, undefined, { signal: context.signal });
    const engine = await runningEngine();
    if (engine) return engine;
    if (daemon.exitCode === null && Date.now() < deadline) continue;
    throw new LabError('dockerd did not start', `mend what ${logFile} reports`, await readFile(logFile, 'utf8'));
  }
}
