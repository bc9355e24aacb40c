import { escapePythonRegex, compilePythonRegex } from '../../../values/regex.js';

export interface OptionRequest {
  readonly option: string;
  readonly values: readonly string[];
  readonly exclusive: boolean;
  readonly allow_no_value: boolean;
  readonly no_extra_spaces: boolean;
  readonly ignore_spaces: boolean;
  readonly modify_inactive_option: boolean;
}

export interface SectionEdit {
  readonly lines: readonly string[];
  readonly message: string;
}

interface Setting {
  readonly active: boolean;
  /** Empty also where the line has no `=`. */
  readonly value: string;
}

/** What a line says of an option, commented out or not. */
export function settingIn(line: string, option: string): Setting | undefined {
  const pattern = `[ \\t]*([#;]?)[ \\t]*${escapePythonRegex(option)}[ \\t]*(?:=|$)[ \\t]*(.*)`;
  const match = compilePythonRegex(pattern).match(line);
  return match && { active: !match.group(1), value: match.group(2) ?? '' };
}

/** Undefined stands for an option without a value. */
export function optionLine(option: string, value: string | undefined, compact: boolean): string {
  return value === undefined ? `${option}\n` : `${option}${compact ? '=' : ' = '}${value}\n`;
}

export function withoutOption(lines: readonly string[], { option, values, exclusive }: OptionRequest): SectionEdit {
  const isUnwanted = (line: string): boolean => {
    const setting = settingIn(line, option);
    return setting?.active === true && (exclusive || values.includes(setting.value));
  };
  return { lines: lines.filter((line) => !isUnwanted(line)), message: 'option changed' };
}

/** Lines that have a wanted value stay, other lines of the option are reused or dropped, and the rest is added. */
export function withOption(original: readonly string[], request: OptionRequest): SectionEdit {
  const { option, exclusive, allow_no_value } = request;
  const lines: (string | undefined)[] = [...original];
  const missing = [...request.values];
  const spare: number[] = [];
  let hasBareLine = false;
  const rewrite = (index: number, value: string | undefined): void => {
    const setting = settingIn(original[index]!, option)!;
    const onlySpacesDiffer = setting.active && setting.value === (value ?? '');
    if (!(request.ignore_spaces && onlySpacesDiffer)) lines[index] = optionLine(option, value, request.no_extra_spaces);
  };

  for (const [index, line] of original.entries()) {
    const setting = settingIn(line, option);
    if (!setting || !(setting.active || request.modify_inactive_option)) continue;
    if (missing.includes(setting.value)) {
      missing.splice(missing.indexOf(setting.value), 1);
      const isBare = allow_no_value && setting.value === '';
      rewrite(index, isBare ? undefined : setting.value);
      hasBareLine ||= isBare;
    } else if (allow_no_value && missing.length === 0) {
      rewrite(index, undefined);
      hasBareLine = true;
      break;
    } else {
      spare.push(index);
    }
  }
  for (const index of exclusive && !allow_no_value ? spare : []) {
    if (missing.length > 0) rewrite(index, missing.shift());
    else lines[index] = undefined;
  }

  const additions = missing.length === 0 && allow_no_value && !hasBareLine ? [undefined] : missing;
  const kept = lines.filter((line) => line !== undefined);
  const end = kept.findLastIndex((line) => !/^[ \t]*(?:[#;].*)?\n$/.test(line)) + 1;
  return {
    lines: kept.toSpliced(end, 0, ...additions.map((value) => optionLine(option, value, request.no_extra_spaces))),
    message: additions.length > 0 ? 'option added' : 'option changed',
  };
}
