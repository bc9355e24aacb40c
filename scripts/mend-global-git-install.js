// Makes `npm install -g GIT-URL` work, and otherwise does nothing.
// npm fetches a clone's build tools by running `npm install` in it. That inherits -g, so it fetches nothing, and
// instead replaces the package's folder with a link to the clone, which is about to be deleted. Dependencies that were
// being unpacked into that folder would be lost, which is why package.json bundles them.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { _PACOTE_NO_PREPARE_: cloneUrl, npm_config_global: isGlobal, npm_config_global_prefix: prefix } = process.env;

if (cloneUrl && isGlobal === 'true') {
  const installed = join(prefix, 'lib/node_modules/tsprov');
  if (existsSync(installed) && realpathSync(installed) === realpathSync('.')) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
  execFileSync('npm', ['ci', '--global=false', '--ignore-scripts', '--include=dev', '--no-audit'], {
    stdio: 'inherit',
  });
}
