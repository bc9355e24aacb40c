/** Where in the user's files something was written. Lines and columns start at 1. */
export interface SourcePosition {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

export function formatPosition({ file, line }: SourcePosition): string {
  return line === undefined ? file : `${file}:${line}`;
}
