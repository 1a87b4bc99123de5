// Mail input and Get mails, on Dovecot.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { ImapFlow } from 'imapflow';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openPop3 } from '../src/io/network/mailbox/pop3.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { startMailStore } from './support/mail-store.js';
import { HOST, PASSWORD } from './support/network-servers.js';
import { relay, stallingRelay, tlsRelay } from './support/relay.js';
import { run } from './support/run.js';

let store;
beforeAll(async () => (store = await startMailStore()) && undefined);
afterAll(() => store.stop());

const crlf = (text) => text.replaceAll('\n', '\r\n');
const plain = (subject, from = 'bob@example.com', body = 'Hello') =>
  crlf(`From: ${from}\nSubject: ${subject}\n\n${body}\n`);
const attachment = (name, base64) =>
  `--outer\nContent-Type: application/octet-stream\nContent-Disposition: attachment; filename="${name}"\nContent-Transfer-Encoding: base64\n\n${base64}\n`;
const invoice = crlf(`From: "Lee, Ann" <ann@example.com>
To: a@example.com, Bob <b@example.com>
Cc: c@example.com
Subject: =?UTF-8?B?5Y+R56Wo?=
 7
Date: Tue, 02 Jan 2024 03:04:05 +0100
X-Tag: one
X-Tag: two
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/html

<p>Total</p>
--inner
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Gr=FC=DFe
.
..end
--inner--
${attachment('../../a.bin', 'AP8K')}${attachment('a.bin', 'Yg==')}${attachment('=?UTF-8?Q?=C3=A9.txt?=', 'Yw==')}--outer--
`);

let users = 0;
/** A new user with these mails. Each is its source, or [source, folder, flags, time of receipt]. */
async function account(mails) {
  const user = `user${++users}`;
  const client = new ImapFlow({
    host: HOST,
    port: store.ports.imap,
    doSTARTTLS: false,
    auth: { user, pass: PASSWORD },
    logger: false,
  });
  await client.connect();
  onTestFinished(() => client.close());
  for (const [source, folder = 'INBOX', flags = [], time] of mails.map((mail) =>
    Array.isArray(mail) ? mail : [mail],
  )) {
    if (folder !== 'INBOX') await client.mailboxCreate(folder.split('/'));
    await client.append(folder.split('/'), source, flags, time);
  }
  return {
    login: (protocol) => ({
      protocol,
      servername: HOST,
      sslport: store.ports[protocol.toLowerCase()],
      username: user,
      password: PASSWORD,
    }),
    /** The number of mails in a folder, and of those that are unread. */
    async counts(folder = 'INBOX') {
      const { messages, unseen } = await client.status(folder.split('/'), { messages: true, unseen: true });
      return [messages, unseen];
    },
  };
}

const input = (settings, ...columns) => ({
  name: 'read',
  type: 'MailInput',
  stopOnError: true,
  fields: {
    field: columns.map((column) =>
      column.startsWith('X-') ? { name: column, column: 'header' } : { name: column, column },
    ),
  },
  ...settings,
});
async function rowsOf(steps, options = {}) {
  const { ok, log, rows } = await run(ktr([steps].flat()), options);
  expect(ok, log).toBe(true);
  return rows.read;
}
const subjectsOf = async (settings) => (await rowsOf(input(settings, 'subject'))).flat();

describe.each(['IMAP', 'POP3'])('%s', (protocol) => {
  test('Mail input gives the fields of a mail, and leaves it unread', async () => {
    const { login, counts } = await account([invoice]);
    const columns = [
      'subject',
      'sender',
      'replyto',
      'recipients',
      'body',
      'body_contenttype',
      'attached_files_count',
      'size',
      'folder',
      'X-Tag',
      'sendeddate',
      'flag_read',
    ];
    const [row] = await rowsOf(input(login(protocol), ...columns));
    expect(row.map(String)).toEqual([
      '发票 7',
      '"Lee, Ann" <ann@example.com>',
      '"Lee, Ann" <ann@example.com>',
      'a@example.com;Bob <b@example.com>;c@example.com',
      'Grüße\r\n.\r\n..end',
      'text/plain; charset=iso-8859-1',
      '3',
      String(protocol === 'IMAP' ? invoice.length : invoice.length - invoice.indexOf('--outer')),
      'INBOX',
      'one;two',
      expect.stringMatching(/^2024-01-02T02:04:05/),
      'false',
    ]);
    expect(await counts()).toEqual([1, 1]);
  });

  test('Mail input selects mails by their text and number', async () => {
    const { login } = await account([plain('Order 1'), plain('Spam'), plain('order "2"', 'eve@example.com'), invoice]);
    const found = (settings) => subjectsOf({ ...login(protocol), ...settings });
    expect(await found({ subjectsearch: 'ORDER' })).toEqual(['Order 1', 'order "2"']);
    expect(await found({ subjectsearch: '"2"' })).toEqual(['order "2"']);
    expect(
      await found({
        subjectsearch: 'spam',
        nottermsubjectsearch: true,
        sendersearch: 'eve',
        nottermsendersearch: true,
      }),
    ).toEqual(['Order 1', '发票 7']);
    expect(await found({ recipientsearch: 'b@example', subjectsearch: '发票' })).toEqual(['发票 7']);
    expect(await found({ useBatch: true, startMsg: 2, endMsg: 9, rowlimit: 2 })).toEqual(['Spam', 'order "2"']);
    expect(await found({ useBatch: true, startMsg: 5 })).toEqual([]);
    expect(await subjectsOf((await account([])).login(protocol))).toEqual([]);
  });

  test('a certificate must be trusted, and a wrong password is not shown', async () => {
    const { login } = await account([plain('Hi')]);
    const { port, trusted } = await tlsRelay(login(protocol).sslport);
    const step = input({ ...login(protocol), usessl: true, sslport: port }, 'subject');
    expect(await rowsOf(step, { properties: trusted })).toEqual([['Hi']]);
    expect((await run(ktr([step]))).log).toContain('self-signed certificate');
    const { log } = await run(ktr([input({ ...login(protocol), password: 'open-wrongly' }, 'subject')]));
    expect(log).toMatch(/Could not log in: .*Authentication failed/);
    expect(log).not.toContain('wrongly');
  });

  const getMails = (settings) =>
    kjb([
      {
        name: 'get',
        type: 'GET_POP',
        outputdirectory: '${DIR}/out',
        createlocalfolder: true,
        filenamepattern: '#IdFile#.eml',
        ...settings,
      },
    ]);
  const deleting = { delete: true, aftergetimap: 'delete' };
  const savedIn = (folder) =>
    Object.fromEntries(
      readdirSync(path.join(folder, 'out')).map((name) => [
        name,
        readFileSync(path.join(folder, 'out', name), 'latin1'),
      ]),
    );

  test('Get mails saves mails and attachments inside its folder, and then deletes them', async () => {
    const { login, counts } = await account([plain('Other'), invoice]);
    const { result, folder } = await run(getMails({ ...login(protocol), ...deleting, bodysearch: 'total' }));
    expect(savedIn(folder)).toEqual({ '1.eml': invoice, 'a.bin': '\0\xff\n', 'a1.bin': 'b', 'é.txt': 'c' });
    expect([result.ok, result.counters.written, result.filesRetrieved, result.deleted]).toEqual([true, 1, 3, 1]);
    expect((await counts())[0]).toBe(1);
  });

  test('Get mails neither saves nor deletes a mail whose transfer is cut, and ends at a stop', async () => {
    const { login, counts } = await account([plain('Large', 'bob@example.com', `${'line\n'.repeat(60_000)}last line`)]);
    const { port } = await relay(
      login(protocol).sslport,
      ({ bytes, reply }) => (bytes > 100_000 || reply.includes('last line')) && 'cut',
    );
    const { ok, folder } = await run(getMails({ ...login(protocol), ...deleting, sslport: port }));
    expect([ok, savedIn(folder), (await counts())[0]]).toEqual([false, {}, 1]);

    const stalled = await stallingRelay(login(protocol).sslport, protocol === 'IMAP' ? 'SEARCH' : 'LIST');
    const { result } = await run(getMails({ ...login(protocol), sslport: stalled.port }), { signal: stalled.signal });
    expect(result.stopped).toBe(true);
  });

  test.runIf(protocol === 'IMAP')('Get mails marks and moves mails, also those of subfolders', async () => {
    const { login, counts } = await account([plain('A'), plain('B'), [plain('C'), 'INBOX/Old']]);
    const settings = {
      aftergetimap: 'move',
      movetoimapfolder: 'INBOX/Done',
      includesubfolders: true,
      imapfirstmails: 1,
    };
    expect((await run(getMails({ ...login('IMAP'), ...settings }))).log).toContain(
      'Could not find the folder INBOX/Done',
    );
    const { folder } = await run(getMails({ ...login('IMAP'), ...settings, createmovetofolder: true }));
    expect(savedIn(folder)).toEqual({ '1.eml': plain('A'), '11.eml': plain('C') });
    expect([await counts(), await counts('INBOX/Done')]).toEqual([
      [1, 1],
      [2, 0],
    ]);
    await run(getMails({ ...login('IMAP'), actiontype: 'delete', imapfolder: 'INBOX/Done' }));
    expect(await counts('INBOX/Done')).toEqual([0, 0]);
  });
});

test('Mail input selects by flag, day and folder', async () => {
  const { login } = await account([
    [plain('First'), 'INBOX', ['\\Seen'], '2024-03-01T23:00:00Z'],
    [plain('Second'), 'INBOX', [], '2024-03-02T01:00:00Z'],
    [plain('Filed'), 'Work/2024'],
  ]);
  const found = (settings) => subjectsOf({ ...login('IMAP'), ...settings });
  expect(await found({ valueimaplist: 'imaplistunread' })).toEqual(['Second']);
  expect(await found({ conditionreceiveddate: 'greater', receiveddate1: '2024-03-01 08:00:00' })).toEqual(['Second']);
  expect(await found({ conditionreceiveddate: 'equal', receiveddate1: '2024-03-01 08:00:00' })).toEqual(['First']);
  expect(await found({ includesubfolders: true })).toEqual(['First', 'Second', 'Filed']);
  const dynamic = input({ ...login('IMAP'), usedynamicfolder: true, folderfield: 'path' }, 'folder', 'subject');
  expect(await rowsOf([grid('in', ['path'], [['Work/2024']]), dynamic])).toEqual([['Work/2024', '2024', 'Filed']]);
  expect((await run(ktr([input({ ...login('IMAP'), imapfolder: 'Nowhere' })]))).log).toContain(
    'Could not open the folder Nowhere',
  );
});

test('Mail input reads more mails than are listed at a time', async () => {
  const { login } = await account([plain('Bulk')]);
  store.deliver(
    login('IMAP').username,
    Array.from({ length: 109 }, () => plain('Bulk')),
  );
  expect((await rowsOf(input(login('IMAP'), 'messagenumber'))).map(Number)).toEqual(
    Array.from({ length: 110 }, (_, i) => i + 1),
  );
});

test('Mail input reads an mbox file, and logs a field that cannot be read', async () => {
  const mbox =
    'From a Mon Jan  1 00:00:00 2024\nSubject: One\n\n>From here\n\nFrom b Mon Jan  1 00:00:00 2024\nSubject: Two\nContent-Type: text/plain; charset=nonsense\n\nBye\n';
  const step = (stopOnError) => input({ protocol: 'MBOX', servername: '${DIR}/mbox', stopOnError }, 'subject', 'body');
  const folder = scratch({ mbox });
  expect(await rowsOf(step(false), { folder })).toEqual([
    ['One', 'From here\n'],
    ['Two', null],
  ]);
  expect((await run(ktr([step(true)]), { folder })).log).toContain('The field "body" cannot be read from mail 2');
});

test('a body that is not valid in its charset is an error', async () => {
  const mbox = Buffer.from('From a\nContent-Type: text/plain; charset=utf-8\n\ncaf\xe9\n', 'latin1');
  const { log } = await run(ktr([input({ protocol: 'MBOX', servername: '${DIR}/mbox' }, 'body')]), {
    folder: scratch({ mbox }),
  });
  expect(log).toContain('not valid UTF-8');
});

test('POP3 gives back any lines, however they start', async () => {
  const line = fc.string({ unit: fc.constantFrom('.', '+', '-', 'O', 'K', ' ', '\xe9'), maxLength: 4 });
  const sources = fc
    .sample(fc.array(line), { numRuns: 30, seed: 5 })
    .map((lines) => Buffer.from(plain('S', 'a@example.com', lines.join('\n')), 'latin1'));
  const { username: user, sslport: port } = (await account(sources)).login('POP3');
  const mailbox = await openPop3(
    { host: HOST, port, user, password: PASSWORD, isEncrypted: false },
    new AbortController().signal,
  );
  const read = [];
  for await (const mail of mailbox.mails({ folder: '', first: 1, last: Infinity, terms: [], flags: {} }))
    read.push(await mail.read());
  mailbox.close();
  expect(read).toEqual(sources);
});
