// LDIF, the text form of an LDAP directory (RFC 2849).
import { isUtf8 } from 'node:buffer';
import { FileError } from '../values/errors.js';

export interface LdifRecord {
  line: number;
  dn: string;
  /** In lower case. It is undefined unless the record is a change. */
  change?: string;
  /** The values of each attribute, by its name in lower case. Bytes stand for base64 that is not text. */
  attributes: Map<string, (string | Buffer)[]>;
}

/** Joins folded lines. The last line that it yields is empty. */
async function* unfolded(texts: AsyncIterable<string>): AsyncGenerator<{ text: string; line: number }[]> {
  let rest = '';
  let count = 0;
  let open = { text: '', line: 0 };
  function whole(lines: string[]): (typeof open)[] {
    const finished = [];
    for (const text of lines) {
      count++;
      if (text.startsWith(' ') && open.text) open.text += text.slice(1);
      else {
        finished.push(open);
        open = { text, line: count };
      }
    }
    return finished;
  }
  for await (const text of texts) {
    const lines = (rest + text).split(/\r?\n/);
    rest = lines.pop() ?? '';
    yield whole(lines);
  }
  yield whole([rest, '', '']);
}

function decoded(base64: string): string | Buffer {
  const bytes = Buffer.from(base64, 'base64');
  return isUtf8(bytes) ? bytes.toString() : bytes;
}

export async function* ldifRecords(texts: AsyncIterable<string>, file: string): AsyncGenerator<LdifRecord> {
  let record: LdifRecord | undefined;
  for await (const lines of unfolded(texts)) {
    for (const { text, line } of lines) {
      if (!text.trim()) {
        if (record) yield record;
        record = undefined;
        continue;
      }
      if (text.startsWith('#') || (text === '-' && record?.change)) continue;
      const [, written, mark, rest] = /^([^:]+):([:<]?) *(.*)$/s.exec(text) ?? [];
      if (!written) throw new FileError({ file, line }, 'The line has no colon after the name of an attribute.');
      if (mark === '<') throw new FileError({ file, line }, 'A value that is given by a URL is not read.');
      const name = written.toLowerCase();
      const value = mark ? decoded(rest) : rest;

      if (!record) {
        if (name === 'dn') record = { line, dn: String(value), attributes: new Map() };
        else if (name !== 'version') throw new FileError({ file, line }, 'A record must start with "dn:".');
      } else if (name === 'changetype' && !record.change) record.change = String(value).trim().toLowerCase();
      else if (!record.attributes.get(name)?.push(value)) record.attributes.set(name, [value]);
    }
  }
}
