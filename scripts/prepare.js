// Installs the dependencies if any is missing, and builds dist/. Plain JavaScript, since it runs before tsx exists.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

function npm(...words) {
  const { status } = spawnSync('npm', words, { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const wanted = Object.keys({ ...dependencies, ...devDependencies });
if (!wanted.every((name) => existsSync(`node_modules/${name}`))) npm('ci', '--include=dev', '--no-audit', '--no-fund');
npm('run', '--silent', 'build');
