import { java } from '@codemirror/lang-java';
import { javascript } from '@codemirror/lang-javascript';
import { sql } from '@codemirror/lang-sql';
import { xml } from '@codemirror/lang-xml';
import { StreamLanguage } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import type { Language } from '../protocol.js';

const FORMULA_TOKENS: [RegExp, string][] = [
  [/^"[^"]*"?/, 'string'],
  [/^\[[^\]]*]?/, 'propertyName'],
  [/^\d+(\.\d+)?/, 'number'],
  [/^[a-z][\w.]*(?=\s*\()/i, 'keyword'],
];

const formula = StreamLanguage.define({
  token(stream) {
    const [, style = null] = FORMULA_TOKENS.find(([pattern]) => stream.match(pattern)) ?? [];
    if (!style) stream.next();
    return style;
  },
});

export const LANGUAGES: Record<Language, Extension> = {
  sql: sql({ upperCaseKeywords: true }),
  javascript: javascript(),
  java: java(),
  xml: xml(),
  formula,
  text: [],
};
