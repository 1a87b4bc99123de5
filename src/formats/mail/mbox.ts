import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import type { Mailbox, MailQuery, StoredMail } from '../../io/network/mailbox/mailbox.js';
import { recordChunks } from '../../io/streams/chunks.js';

const NEXT_MAIL = '\nFrom ';

/** The mails of an mbox file, each without the line that starts it and the blank line that ends it. */
async function* sourcesIn(file: InputFile): AsyncGenerator<Buffer> {
  const tooLong = `${file.path} has a mail that is too large to read.`;
  for await (const chunk of recordChunks(readChunks(file), (bytes) => bytes.lastIndexOf(NEXT_MAIL) + 1, tooLong)) {
    for (const text of chunk.toString('latin1').split(/(?<=\n)(?=From )/)) {
      if (!text.startsWith('From '))
        throw new Error(`${file.path} is not an mbox file, since it does not start with "From ".`);
      const source = text.slice(text.indexOf('\n') + 1).replace(/(?<=\n)\r?\n$/, '');
      yield Buffer.from(source.replace(/(?<=\n)>(?=>*From )/g, ''), 'latin1');
    }
  }
}

export const openMbox = (file: InputFile): Mailbox => ({
  searches: false,
  async *mails({ first, last }: MailQuery): AsyncGenerator<StoredMail> {
    let number = 0;
    for await (const source of sourcesIn(file)) {
      if (++number > last) return;
      if (number >= first) yield { number, size: source.length, read: () => Promise.resolve(source) };
    }
  },
  end: () => Promise.resolve(),
  close: () => undefined,
});
