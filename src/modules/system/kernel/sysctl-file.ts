import { parseBoolean } from '../../../values/boolean.js';
import { linesOf, textFrom } from '../../support/lines.js';

function parseSetting(line: string): { name: string; value: string } | undefined {
  const match = /^([^#;=][^=]*)=(.*)$/s.exec(line.trim());
  return match ? { name: match[1]!.trim(), value: match[2]!.trim() } : undefined;
}

/** `yes` and `true` are 1 to the kernel. */
export function kernelValue(value: string): string {
  const truth = parseBoolean(value);
  return truth === undefined ? value.trim() : String(Number(truth));
}

/** In a dotted name, a slash stands for a dot, as in `net.ipv4.conf.eth0/100.forwarding`. */
export function procPath(name: string): string {
  const isDotted = /^[^/]*\./.test(name);
  return `/proc/sys/${isDotted ? name.replace(/[./]/g, (separator) => (separator === '.' ? '/' : '.')) : name}`;
}

/** The value that takes effect, which is the last. */
export function settingIn(text: string, name: string): string | undefined {
  return linesOf(text)
    .map(parseSetting)
    .findLast((setting) => setting?.name === name)?.value;
}

/** Sets or removes one name. Every setting comes out as `name=value`, once, in its first place, with its last value. */
export function withSetting(text: string, name: string, value: string | undefined): string {
  const lines = new Map<string | number, string>();
  for (const [index, line] of linesOf(text).entries()) {
    const setting = parseSetting(line);
    lines.set(setting?.name ?? index, setting ? `${setting.name}=${setting.value}` : line.trim());
  }
  if (value === undefined) lines.delete(name);
  else lines.set(name, `${name}=${value}`);
  return textFrom([...lines.values()]);
}
