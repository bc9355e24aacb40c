import { linesWithEnds } from '../../support/file-text.js';
import type { Edit } from './edit.js';
import { optionLine, settingIn, withOption, withoutOption, type OptionRequest } from './ini-section.js';

export interface RequiredOption {
  readonly option: string;
  /** Any one of them will do; with none, any value. */
  readonly values: readonly string[];
}

export interface IniRequest extends Omit<OptionRequest, 'option'> {
  readonly state: 'present' | 'absent';
  /** Without one, the lines before the first section. */
  readonly section: string | undefined;
  readonly option: string | undefined;
  readonly requiredOptions: readonly RequiredOption[];
}

export function editIni(text: string, request: IniRequest): Edit {
  const normalized = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const original = linesWithEnds(normalized.endsWith('\n') ? normalized : `${normalized}\n`);
  const { lines, message } = editSections(splitSections(original), request);
  const edited = lines.join('');
  const isSame = edited === original.join('');
  // Line ends and a byte-order mark are tidied only along with a real change.
  if (isSame && (normalized === '' || normalized.endsWith('\n'))) return { text, message: 'OK' };
  return { text: edited, message: isSame ? 'OK' : message };
}

/** Each section starts with its header, except the first, which may be empty. */
function splitSections(lines: readonly string[]): string[][] {
  const sections: string[][] = [[]];
  for (const line of lines) {
    if (line.startsWith('[')) sections.push([]);
    sections.at(-1)!.push(line);
  }
  return sections;
}

function editSections(sections: (readonly string[])[], request: IniRequest): { lines: string[]; message: string } {
  const { section, option, state } = request;
  const index = sections.findIndex(
    (lines, position) =>
      (section ? position > 0 && headerName(lines[0]!) === section.trim() : position === 0) &&
      request.requiredOptions.every((required) => hasOption(lines, required)),
  );
  if (index < 0) {
    const added = state === 'present' ? newSection(request) : [];
    const message = added.length > 1 ? 'section and option added' : 'only section added';
    return { lines: [...sections.flat(), ...added], message };
  }
  if (!option) {
    return { lines: (state === 'absent' ? sections.toSpliced(index, 1) : sections).flat(), message: 'section removed' };
  }
  const { lines, message } = (state === 'present' ? withOption : withoutOption)(sections[index]!, {
    ...request,
    option,
  });
  return { lines: sections.with(index, lines).flat(), message };
}

function headerName(line: string): string | undefined {
  return /^\[(.*?)\](?!\])/.exec(line)?.[1]?.trim();
}

function hasOption(lines: readonly string[], { option, values }: RequiredOption): boolean {
  return lines.some((line) => {
    const setting = settingIn(line, option);
    return setting !== undefined && (values.length === 0 || values.includes(setting.value));
  });
}

function newSection(request: IniRequest): string[] {
  const { section, option, values, requiredOptions, allow_no_value, no_extra_spaces } = request;
  const linesOf = (name: string, wanted: readonly string[]): string[] =>
    (wanted.length === 0 && allow_no_value ? [undefined] : wanted).map((value) =>
      optionLine(name, value, no_extra_spaces),
    );
  const others = requiredOptions.filter((required) => required.option !== option);
  const ownValues = requiredOptions.flatMap((required) => (required.option === option ? required.values : []));
  return [
    ...(section ? [`[${section}]\n`] : []),
    ...others.flatMap((required) => linesOf(required.option, required.values)),
    ...(option ? linesOf(option, [...new Set([...values, ...(request.exclusive ? [] : ownValues)])]) : []),
  ];
}
