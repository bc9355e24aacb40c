import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { Command, sh } from '../../../transport/command.js';
import { byRunning, combine } from '../../support/combine.js';
import { editTextFile } from '../../support/converge-file.js';
import { HAS_SELINUX } from '../../support/file-status.js';
import { hostPath } from '../../support/host-path.js';
import { probe } from '../../support/system-tools.js';
import { decideSelinux, withConfigValues, type SelinuxMode } from './selinux-plan.js';

const ENFORCE_FILE = '/sys/fs/selinux/enforce';
const RUNNING_MODES: Readonly<Record<string, SelinuxMode>> = { '1': 'enforcing', '0': 'permissive' };

export const selinuxModule = defineModule({
  name: 'ansible.posix.selinux',
  summary: "Sets SELinux's mode and policy, now where possible and at boot.",
  arguments: {
    state: { type: 'str', required: true, choices: ['disabled', 'enforcing', 'permissive'] },
    policy: { type: 'str' },
    configfile: { type: 'str', default: '/etc/selinux/config', aliases: ['conf', 'file'] },
    update_kernel_param: { type: 'bool', default: false },
  },
  async inspect({ state, policy, configfile, update_kernel_param }, context) {
    const answers = await probe(context.host, {
      config: sh`cat -- ${hostPath(configfile)}`,
      running: sh`${new Command(HAS_SELINUX)} && cat ${ENFORCE_FILE}`,
      policy: policy ? sh`[ -e ${`/etc/selinux/${policy}/policy`} ]` : undefined,
      kernels: update_kernel_param ? sh`grubby --info=ALL` : undefined,
    });
    if (answers.config.exitCode !== 0) {
      const details = 'Please install SELinux-policy package, if this package is not installed previously.';
      throw new ModuleFailure(`Unable to find file ${configfile}`, { details });
    }
    const plan = decideSelinux(
      { state, policy, configfile },
      {
        running: RUNNING_MODES[answers.running.stdout.trim()] ?? 'disabled',
        config: answers.config.stdout,
        hasPolicy: answers.policy.exitCode === 0,
        kernelLines: answers.kernels.stdout.match(/^args=.*/gm) ?? [],
      },
    );
    if (plan.rebootRequired) {
      context.emit({ type: 'warning', message: `SELinux will be fully '${state}' only after a reboot.` });
    }
    const edit = (text = ''): string => withConfigValues(text, plan.configValues);
    const result = { configfile, policy: plan.policy, state, reboot_required: plan.rebootRequired };
    return combine({ ...result, msg: plan.messages.join(', ') }, [
      byRunning(
        plan.switchTo && sh`echo ${plan.switchTo === 'enforcing' ? 1 : 0} >${ENFORCE_FILE}`,
        plan.grubbyOption && sh`grubby --update-kernel=ALL ${plan.grubbyOption} selinux=0`,
      ),
      Object.keys(plan.configValues).length > 0 ? await editTextFile(context, { path: configfile }, edit) : undefined,
    ]);
  },
});
