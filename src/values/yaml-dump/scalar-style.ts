/** The character that opens a scalar of the style; empty for a plain one. */
export type ScalarStyle = '' | "'" | '"' | '|' | '>';

export interface ScalarPlace {
  readonly inFlow: boolean;
  readonly isKey: boolean;
}

export const LINE_BREAK = /[\n\r\x85\u2028\u2029]/;
export const UNPRINTABLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;

const BLANK_BEFORE_BREAK = / [\n\u2028\u2029]/;
const BLANK_AFTER_BREAK = /[\n\u2028\u2029] /;
const NEVER_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #| $/;
const NOT_PLAIN_IN_FLOW = /[,?[\]{}:]/;

/** Plain text that YAML 1.1 reads as something other than a string. */
const OTHER_TYPES = new RegExp(
  `^(?:${[
    /|~|null|Null|NULL|<<|=/,
    /[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF/,
    /[-+]?(?:0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)*)/,
    /(?:[-+]?\d[\d_]*\.|\.\d)[\d_]*(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*/,
    /[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)/,
    /\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?/,
  ]
    .map((pattern) => pattern.source)
    .join('|')})$`,
);

/** The wanted style if it can hold the text in this place, else the nearest that can. */
export function chooseStyle(text: string, isString: boolean, wanted: ScalarStyle, place: ScalarPlace): ScalarStyle {
  if (wanted === '"' || UNPRINTABLE.test(text) || BLANK_BEFORE_BREAK.test(text)) return '"';
  if (wanted === '|' || wanted === '>') {
    return text === '' || text.endsWith(' ') || place.inFlow || place.isKey ? '"' : wanted;
  }
  if (BLANK_AFTER_BREAK.test(text)) return '"';
  const needsQuotes =
    LINE_BREAK.test(text) ||
    NEVER_PLAIN.test(text) ||
    (place.inFlow && NOT_PLAIN_IN_FLOW.test(text)) ||
    (isString && OTHER_TYPES.test(text));
  return needsQuotes ? "'" : wanted;
}
