import { PyError } from './errors.js';

const PIECE =
  /(?<blank>[ \t\r\n]+)|'(?<single>[^']*)'|"(?<double>(?:[^"\\]+(?=["\\])|\\[^])*)"|\\(?<escaped>[^])|[^ \t\r\n'"\\#]+|[^]/guy;

/** Python's `shlex.split`. With `comments`, an unquoted `#` ends the line, even inside a word. */
export function splitShellWords(text: string, { comments = false }: { readonly comments?: boolean } = {}): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (let position = 0; position < text.length;) {
    PIECE.lastIndex = position;
    const piece = PIECE.exec(text);
    if (!piece) break;
    position += piece[0].length;
    const startsComment = comments && piece[0] === '#';
    if (startsComment) position = `${text}\n`.indexOf('\n', position);
    if (startsComment || piece.groups?.blank) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else word = (word ?? '') + pieceText(piece);
  }
  return word === undefined ? words : [...words, word];
}

function pieceText({ 0: text, groups = {} }: RegExpExecArray): string {
  if (text === '\\') throw new PyError('ValueError', 'No escaped character');
  if (text === '"' || text === "'") throw new PyError('ValueError', 'No closing quotation');
  return groups.single ?? groups.double?.replace(/\\(["\\])/g, '$1') ?? groups.escaped ?? text;
}

/** Python's `shlex.quote`. */
export function quoteShellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}
