// The package's tokens and nodes take over a hundred times the text's size. So the finished items of the collections
// that are still open are turned into these small nodes as the text is read, and the rest is dropped.
import { Composer, CST, isAlias, isMap, isScalar, Lexer, Parser } from 'yaml';
import type { Document, ParsedNode, Scalar, YAMLError, YAMLMap, YAMLSeq } from 'yaml';

interface Marked {
  readonly offset: number;
  readonly tag?: string | undefined;
  readonly anchor?: string | undefined;
}

export interface TextNode extends Marked {
  readonly kind: 'plain' | 'quoted' | 'alias';
  readonly source: string;
}

export interface CollectionNode extends Marked {
  readonly kind: 'list' | 'mapping';
  /** A mapping's keys and values take turns. */
  readonly items: YamlNode[];
}

export type YamlNode = TextNode | CollectionNode | null;

export interface YamlTree {
  readonly documents: readonly { readonly offset: number; readonly contents: YamlNode }[];
  /** With one, the documents are incomplete. */
  readonly error: YAMLError | undefined;
}

type Collection = CST.BlockMap | CST.BlockSequence | CST.FlowCollection;

const OPTIONS = {
  schema: 'failsafe',
  resolveKnownTags: false,
  uniqueKeys: false,
  strict: false,
  keepSourceTokens: true,
};
const LEXEMES_AT_A_TIME = 20_000;
/** The parser may still add to these. */
const OPEN_ITEMS = 2;

export function readTree(
  text: string,
  countCollection: () => void,
  lexemesAtATime: number = LEXEMES_AT_A_TIME,
): YamlTree {
  return new TreeReader(text, countCollection).read(lexemesAtATime);
}

class TreeReader {
  private readonly parser = new Parser();
  private readonly directives: CST.Token[] = [];
  private readonly taken = new WeakMap<CST.Token, YamlNode[]>();

  constructor(
    private readonly text: string,
    private readonly countCollection: () => void,
  ) {}

  read(lexemesAtATime: number): YamlTree {
    const documents: YamlTree['documents'][number][] = [];
    for (const document of new Composer(OPTIONS).compose(this.tokens(lexemesAtATime))) {
      const error = firstError(document);
      if (error) return { documents, error };
      documents.push({ offset: document.range[0], contents: this.nodeOf(document.contents) });
    }
    return { documents, error: undefined };
  }

  private *tokens(lexemesAtATime: number): Generator<CST.Token> {
    const { parser } = this;
    let [count, lineBreaks] = [0, 0];
    for (const lexeme of new Lexer().lex(this.text)) {
      lineBreaks = lexeme === '\n' ? lineBreaks + 1 : 0;
      // More empty lines mean nothing, and each would be kept as a token.
      if (lineBreaks > 3) {
        parser.offset++;
        continue;
      }
      for (const token of parser.next(lexeme)) {
        if (token.type === 'directive') this.directives.push(token);
        if (token.type === 'document') this.directives.length = 0;
        yield token;
      }
      if (++count % lexemesAtATime === 0 && !parser.stack.filter(CST.isCollection).every(this.takeFinished)) break;
    }
    yield* parser.end();
  }

  /** False if the items hold an error. They then stay, so that it is reported from their place in the document. */
  private readonly takeFinished = (collection: Collection): boolean => {
    const items: CST.CollectionItem[] = collection.items;
    const last = items.findLastIndex((item, index) => index < items.length - OPEN_ITEMS && isEntry(item));
    if (last < 1) return true;
    const part = this.compose({ ...collection, items: items.slice(0, last + 1) } as Collection);
    if (firstError(part)) return false;
    // The last of them stays as the first item, since an error in the next one is placed by its end.
    const contents = part.contents as YAMLMap.Parsed | YAMLSeq.Parsed;
    contents.items.pop();
    if (!this.taken.has(collection)) this.taken.set(collection, []);
    const taken = this.taken.get(collection)!;
    for (const node of this.itemsOf(contents)) taken.push(node);
    items.splice(0, last);
    items[0]!.start = items[0]!.start.filter(({ type }) => type !== 'comma');
    return true;
  };

  /** As a document by itself. */
  private compose(collection: Collection): Document.Parsed {
    const open = this.parser.stack[0] as CST.Document;
    const start = open.start.filter(({ type }) => type === 'doc-start' || type === 'newline');
    const parser = new Parser();
    const isFlow = collection.type === 'flow-collection';
    parser.stack.push(
      { type: 'document', offset: open.offset, start },
      isFlow ? { ...collection, end: [] } : collection,
    );
    const closing = isFlow ? parser.next(collection.start.source === '[' ? ']' : '}') : [];
    const [document] = new Composer(OPTIONS).compose([...this.directives, ...closing, ...parser.end()]);
    return document!;
  }

  private nodeOf(node: ParsedNode | null): YamlNode {
    if (node === null) return null;
    // The one-pair mapping in `[a: b]` may have no range of its own.
    const offset = (node.range as number[] | undefined)?.[0] ?? 0;
    if (isAlias(node)) return { kind: 'alias', offset, source: node.source };
    if (!isScalar(node)) this.countCollection();
    const earlier = node.srcToken && this.taken.get(node.srcToken);
    const bare: YamlNode = isScalar(node)
      ? { kind: node.type === 'PLAIN' ? 'plain' : 'quoted', offset, source: this.textOf(node) }
      : { kind: isMap(node) ? 'mapping' : 'list', offset, items: (earlier ?? []).concat(this.itemsOf(node)) };
    return node.tag === undefined && node.anchor === undefined ? bare : { ...bare, tag: node.tag, anchor: node.anchor };
  }

  private itemsOf(node: YAMLMap.Parsed | YAMLSeq.Parsed): YamlNode[] {
    const parts = isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : node.items;
    return parts.map((part) => this.nodeOf(part));
  }

  private textOf({ source, type, range }: Scalar.Parsed): string {
    // The package joins these a character at a time, and V8 keeps every joint until the text is copied.
    if (type === 'QUOTE_DOUBLE') return structuredClone(source);
    // A block scalar that ends the file gets no line break that the file lacks.
    const endsFile = type?.startsWith('BLOCK') && range[1] === this.text.length;
    if (!endsFile || this.text.slice(this.text.lastIndexOf('\n') + 1).trim() === '') return source;
    return source.replace(/\n$/, '');
  }
}

/** Rather than comments alone, or an empty key, which is placed by what comes before it. */
function isEntry({ start, key, sep, value }: CST.CollectionItem): boolean {
  return Boolean(sep ? key : value) || start.some(({ type }) => type === 'seq-item-ind' || type === 'explicit-key-ind');
}

function firstError({ errors }: Document.Parsed): YAMLError | undefined {
  // PyYAML takes `[1,# note` for a comment, and so does the package after it has complained.
  return errors.find(({ message }) => !message.startsWith('Comments must be'));
}
