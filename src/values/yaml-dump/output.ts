/** The text written so far, and what layout needs to know of its last line. */
export class YamlOutput {
  text = '';
  /** The current indentation; negative outside every node. */
  indent = -1;
  /** Whether the line holds only indentation and `-`, `?` or `:` marks. */
  inIndentation = true;
  /** Whether a block scalar kept its final line breaks, so that the document needs an end marker. */
  needsEndMarker = false;
  private column = 0;
  private separated = true;

  constructor(
    readonly step: number,
    private readonly width: number,
  ) {}

  get isPastWidth(): boolean {
    return this.column > this.width;
  }

  write(text: string): void {
    this.text += text;
    this.column += text.length === 1 ? 1 : Array.from(text).length;
    this.separated = this.inIndentation = false;
  }

  /** Writes a token, after a blank if one is needed. */
  token(text: string): void {
    this.write(this.separated ? text : ` ${text}`);
  }

  openBracket(bracket: string): void {
    this.token(bracket);
    this.separated = true;
  }

  /** Writes a mark after which a nested block may go on in the same line. */
  blockMark(mark: string): void {
    this.startLine();
    this.token(mark);
    this.inIndentation = true;
  }

  lineBreak(character = '\n'): void {
    this.text += character;
    this.column = 0;
    this.separated = this.inIndentation = true;
  }

  /** Moves to the current indentation, on a new line unless this one is still empty. */
  startLine(): void {
    const indent = Math.max(this.indent, 0);
    if (!this.inIndentation || this.column > indent || (this.column === indent && !this.separated)) this.lineBreak();
    this.text += ' '.repeat(indent - this.column);
    this.column = indent;
    this.separated = this.inIndentation = true;
  }

  nested(kind: 'block' | 'flow' | 'unindented', write: () => void): void {
    const outer = this.indent;
    if (outer < 0) this.indent = kind === 'flow' ? this.step : 0;
    else if (kind !== 'unindented') this.indent += this.step;
    write();
    this.indent = outer;
  }
}
