import { defineModule, ModuleFailure, type Inspection, type ModuleContext } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import type { PlainRecord } from '../../values/plain.js';
import { byRunning, combine } from '../support/combine.js';
import { editTextFile } from '../support/converge-file.js';
import { placeLink } from '../support/place-link.js';
import { probe, runSteps } from '../support/system-tools.js';

const ZONES = '/usr/share/zoneinfo';

function setZoneByTimedated(name: string): Inspection {
  return {
    async apply(host) {
      const { stdout } = await runSteps(host, [sh`timedatectl set-timezone ${name}`, sh`command -v timedatectl`]);
      return { msg: `executed \`${stdout.trim()} set-timezone ${name}\`` };
    },
  };
}

async function setZoneByFiles(name: string, hasZoneFile: boolean, context: ModuleContext): Promise<Inspection[]> {
  const link = placeLink('symbolic', `${ZONES}/${name}`, '/etc/localtime');
  return [
    byRunning(link),
    hasZoneFile ? await editTextFile(context, { path: '/etc/timezone' }, () => `${name}\n`) : {},
  ];
}

export const timezoneModule = defineModule({
  name: 'community.general.timezone',
  summary: 'Sets the time zone, and whether the hardware clock keeps UTC.',
  arguments: {
    name: { type: 'str' },
    hwclock: { type: 'str', choices: ['local', 'UTC'], aliases: ['rtc'] },
  },
  requiredOneOf: [['name', 'hwclock']],
  async inspect({ name, hwclock }, context) {
    const answers = await probe(context.host, {
      link: sh`readlink /etc/localtime`,
      zoneFile: sh`cat /etc/timezone`,
      adjtime: sh`cat /etc/adjtime`,
      isKnown: name === undefined ? undefined : sh`[ -f ${`${ZONES}/${name}`} ]`,
      timedated: sh`[ -d /run/systemd/system ] && [ -S /run/dbus/system_bus_socket ] && command -v timedatectl`,
    });
    if (answers.isKnown.exitCode !== 0 || name?.includes('..')) {
      throw new ModuleFailure(`Error message:\ngiven timezone "${name}" is not available`);
    }
    const zone = /zoneinfo\/(.*)/.exec(answers.link.stdout)?.[1] ?? answers.zoneFile.stdout.trim();
    const clock = /^LOCAL$/m.test(answers.adjtime.stdout) ? 'local' : 'UTC';
    const hasTimedated = answers.timedated.exitCode === 0;
    const parts: Inspection[] = [];
    if (name !== undefined && name !== zone) {
      parts.push({ diffs: [{ before: `name: ${zone}\n`, after: `name: ${name}\n` }] });
      if (hasTimedated) parts.push(setZoneByTimedated(name));
      else parts.push(...(await setZoneByFiles(name, answers.zoneFile.exitCode === 0, context)));
    }
    if (hwclock !== undefined && hwclock !== clock) {
      const isLocal = hwclock === 'local';
      parts.push({ diffs: [{ before: `hwclock: ${clock}\n`, after: `hwclock: ${hwclock}\n` }] });
      parts.push(
        byRunning(
          hasTimedated
            ? sh`timedatectl set-local-rtc ${Number(isLocal)}`
            : sh`hwclock --systohc ${isLocal ? '--localtime' : '--utc'}`,
        ),
      );
    }
    const asked = (zoneName: string, rtc: string): PlainRecord => ({ name: name && zoneName, hwclock: hwclock && rtc });
    const registeredDiff = { before: asked(zone, clock), after: asked(name ?? zone, hwclock ?? clock) };
    return { ...combine({}, parts), registeredDiff };
  },
});
