import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { EXIT_ON_SIGNALS, sh } from '../../../transport/command.js';
import { byRunning } from '../../support/combine.js';
import { readTool, requireTool, runSteps, words } from '../../support/system-tools.js';
import { readKey } from './key-source.js';
import { isArmored, normalKeyId, publicKeys } from './openpgp.js';

const IMPORT = sh`file=$(mktemp) || exit; trap 'rm -f "$file"' EXIT; ${EXIT_ON_SIGNALS}; cat >"$file" && rpm --import "$file"`;

export const rpmKeyModule = defineModule({
  name: 'ansible.builtin.rpm_key',
  summary: "Adds or removes a key in rpm's database.",
  arguments: {
    key: { type: 'str', required: true },
    fingerprint: { type: 'str[]' },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
    validate_certs: { type: 'bool', default: true },
  },
  async inspect({ key, fingerprint = [], state, validate_certs }, context) {
    const isId = /^(0x)?[\da-f]{8,}$/i.test(key);
    const data = isId ? undefined : await readKey(context, key, validate_certs);
    if (data && !isArmored(data)) throw new ModuleFailure(`Not a public key: ${key}`);
    const keys = data && publicKeys(data, key);
    const id = (keys?.[0].fingerprint ?? normalKeyId(key)).slice(-8).toLowerCase();
    // rpm files a key under the end of its fingerprint; newer versions use all of it.
    const listing = requireTool('rpm', await readTool(context.host, sh`rpm -q --qf '%{VERSION}\\n' gpg-pubkey`));
    const installed = words(listing.stdout).find((version) => version.endsWith(id));
    if (state === 'absent')
      return byRunning(installed ? sh`rpm --erase --allmatches ${`gpg-pubkey-${installed}`}` : undefined);
    if (installed) return {};
    if (!data || !keys) throw new ModuleFailure('When importing a key, a valid file must be given');
    const actual = keys.map((one) => one.fingerprint);
    if (fingerprint.length > 0 && !fingerprint.some((wanted) => actual.includes(normalKeyId(wanted)))) {
      throw new ModuleFailure(
        `The specified fingerprint, '${fingerprint.join(', ')}', does not match any key fingerprints in '${actual.join(', ')}'`,
      );
    }
    return {
      async apply(host) {
        await runSteps(host, [IMPORT], { stdin: data });
      },
    };
  },
});
