// Readers of a flag's value.
import { InvalidArgumentError } from 'commander';

/** For a flag that may be given several times. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function commaList(text: string): string[] {
  return text.split(',').map((item) => item.trim());
}

export function positiveNumber(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

/** For a flag whose absence means something else than an unset shell variable should. */
export function someText(text: string): string {
  if (text === '') throw new InvalidArgumentError('It is empty.');
  return text;
}
