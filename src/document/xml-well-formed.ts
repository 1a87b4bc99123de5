import { XMLValidator } from 'fast-xml-parser';
import { FileError } from '../values/errors.js';
import { isPlainXml } from './plain-xml.js';
import { withLineFeeds } from './xml-content.js';

const MAX_TAGS = 2_000_000;

/** Throws, with the line and the cause, for a text that is not well-formed XML or is beyond our limits. */
export function requireWellFormed(text: string, file: string): void {
  const source = withLineFeeds(text).trimEnd();
  const errorAt = (index: number, reason: string): FileError =>
    new FileError({ file, line: source.slice(0, index).split('\n').length }, reason);
  if (!source) throw errorAt(0, 'The file is empty.');

  const doctype = /<!DOCTYPE[^>]*\[/.exec(source.slice(0, source.search(/<[^!?]|$/)));
  if (doctype) throw errorAt(doctype.index, 'The file declares entities, which a Kettle file never does.');

  let tags = 0;
  for (let at = source.length > MAX_TAGS ? source.indexOf('<') : -1; at >= 0; at = source.indexOf('<', at + 1))
    if (++tags > MAX_TAGS) throw errorAt(at, `The file has over ${MAX_TAGS.toLocaleString('en')} tags.`);

  const verdict = isPlainXml(source) || XMLValidator.validate(source);
  if (verdict === true) return;
  if (!source.trimStart().startsWith('<')) throw errorAt(0, 'The file is not XML, so it is not a Kettle file.');
  if (/^\s*<(!DOCTYPE )?html/i.test(source)) throw errorAt(0, 'The file is a web page, so it is not a Kettle file.');

  const { line, msg } = verdict.err;
  // The library's message would quote the password.
  const isSecret = /<(\w*pass(?:word)?)>[^<&]*(&|<(?!\/\1>))/i.test(source.split('\n', line).at(-1) ?? '');
  throw new FileError(
    { file, line },
    `The XML is not well-formed: ${isSecret ? 'Write < as &lt; and & as &amp;.' : msg}`,
  );
}
