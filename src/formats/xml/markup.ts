import { fromUtf8 } from '../../io/text/transcode.js';
import { asBuffer } from '../../values/byte-writer.js';
import { charsetNamed } from '../../values/charset.js';
import { ValueError } from '../../values/value.js';

const NAMED: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };
const FORBIDDEN = /[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/;

const characterReference = (character: string): string => `&#${character.codePointAt(0)};`;
export const hexReference = (character: string): string => `&#x${character.codePointAt(0)?.toString(16)};`;

function escaper(special: RegExp, spellings: Record<string, string>): (text: string) => string {
  const needsWork = new RegExp(`${special.source}|${FORBIDDEN.source}`);
  return (text) => {
    if (!needsWork.test(text)) return text;
    const code = FORBIDDEN.exec(text)?.[0].charCodeAt(0);
    if (code !== undefined)
      throw new ValueError(`XML cannot hold the character U+${code.toString(16).toUpperCase().padStart(4, '0')}.`);
    return text.replace(special, (character) => spellings[character] ?? hexReference(character));
  };
}

/** How Saxon spells characters. It writes Kettle's documents from memory. */
const SAXON = { ...NAMED, '"': '&#34;', '\n': '&#xA;', '\r': '&#xD;' };
export const escapeText = escaper(/[<>&\r\x7f-\x9f\u2028]/g, SAXON);
export const escapeAttribute = escaper(/[<>&"\t\n\r\x7f-\x9f\u2028]/g, SAXON);

/** How Kettle's streaming writer spells characters. */
const STREAMED = { ...NAMED, '"': '&quot;' };
/** It leaves `>` alone where that cannot end a CDATA section. */
export const escapeStreamedText = escaper(/[<&\r]|(?<=^|[\]&<])>/g, STREAMED);
export const escapeStreamedAttribute = escaper(/[<&"\t\n\r]/g, STREAMED);

export const attribute = (name: string, value: string): string => ` ${name}="${escapeAttribute(value)}"`;

export function xmlName(name: string): string {
  if (/^[\p{L}_:][\p{L}\p{M}\p{N}_:.\u00b7-]*$/u.test(name)) return name;
  throw new ValueError(`"${name}" is not a valid name for an XML element or attribute.`);
}

/** Converts UTF-8 XML to an encoding. Characters that the encoding lacks become character references. */
export function xmlEncoder(encoding: string, referenceTo = characterReference): (utf8: Uint8Array) => Uint8Array {
  const convert = fromUtf8(encoding, true);
  const charset = charsetNamed(encoding);
  if (charset.isUtf8) return convert;

  const spellings = new Map<string, string>();
  function spell(character: string): string {
    let spelling = spellings.get(character);
    if (spelling === undefined) {
      const isEncodable = charset.decode(charset.encode(character)) === character;
      spelling = isEncodable ? character : referenceTo(character);
      spellings.set(character, spelling);
    }
    return spelling;
  }

  return (utf8) => {
    const text = asBuffer(utf8).toString();
    return convert(Buffer.from(text.replace(/\P{ASCII}/gu, spell)));
  };
}
