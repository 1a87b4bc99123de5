// The parts of a mail, read as JavaMail reads them.
import { buffer } from 'node:stream/consumers';
import { Splitter, type Headers, type MimeNode } from '@zone-eu/mailsplit';
import libmime from 'libmime';
import addressparser from 'nodemailer/lib/addressparser';
import { charsetNamed, type Charset } from '../../values/charset.js';

/** Mail programs give these names to text that is in a larger charset. */
const widerCharsets: Record<string, string> = {
  'us-ascii': 'ISO-8859-1',
  gb2312: 'GB18030',
  gbk: 'GB18030',
  'ks_c_5601-1987': 'MS949',
};

/** A mail, or a part of one. */
export class MailPart {
  readonly parts: MailPart[] = [];
  readonly encodedBody: Buffer[] = [];

  constructor(private readonly node: MimeNode) {}

  /** Such as `text/plain`. */
  get type(): string {
    return this.node.contentType || 'text/plain';
  }

  /** `attachment`, `inline`, or '' if it says neither. */
  get disposition(): string {
    return this.node.disposition || '';
  }

  get fileName(): string {
    return this.node.filename || '';
  }

  /** The values of a header, as they are written. */
  header(name: string): string[] {
    return (this.node.headers as Headers).get(name).map((line) => line.slice(line.indexOf(':') + 1).trimStart());
  }

  /** The first value of a header, on one line, with its encoded words decoded. */
  text(name: string): string | undefined {
    const [value] = this.header(name);
    return value === undefined ? undefined : libmime.decodeWords(value.replace(/\r?\n/g, ''));
  }

  /** The addresses in some headers, as `Name <address>`. As in JavaMail, a name stays encoded. */
  addresses(...names: string[]): string[] {
    const values = names.flatMap((name) => this.header(name)).map((value) => value.replace(/\r?\n/g, ''));
    return addressparser(values.join(), { flatten: true }).map(({ name, address }) => {
      const phrase = /[()<>@,;:\\"[\].]|[^ -~]/.test(name) ? `"${name.replace(/["\\]/g, '\\$&')}"` : name;
      return name ? `${phrase} <${address}>` : address;
    });
  }

  bytes(): Promise<Buffer> {
    const decoder = this.node.getDecoder();
    decoder.end(Buffer.concat(this.encodedBody));
    return buffer(decoder);
  }

  get charset(): Charset {
    const name = (this.node.charset || 'us-ascii').toLowerCase();
    return charsetNamed(widerCharsets[name] ?? name);
  }
}

export const decodeWords = (text: string): string => libmime.decodeWords(text);

/** A mail that is attached to another stays one part. */
export async function parseMail(source: Buffer): Promise<MailPart> {
  const splitter = new Splitter({ ignoreEmbedded: true });
  splitter.end(source);
  const parts = new Map<unknown, MailPart>();
  for await (const item of splitter as AsyncIterable<
    MimeNode | { type: 'body' | 'data'; node: MimeNode; value: Buffer }
  >) {
    if (item.type === 'body') parts.get(item.node)?.encodedBody.push(item.value);
    if (item.type !== 'node') continue;
    const part = new MailPart(item);
    parts.get(item.parentNode)?.parts.push(part);
    parts.set(item, part);
  }
  const [mail] = parts.values();
  // An empty source has no part, not even a header.
  return mail ?? parseMail(Buffer.from('\r\n'));
}
