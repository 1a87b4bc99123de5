import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { zipEntries } from '../src/io/streams/archive.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { attachmentsOf, certificate, HOST, mailServer, PASSWORD, USER } from './support/network-servers.js';
import { run } from './support/run.js';

const mail = ({ port }, settings = {}) => ({
  ...{ name: 'mail', type: 'MAIL', server: HOST, port, replyto: 'etl@a.test', destination: 'bob@a.test' },
  ...settings,
});
const addFiles = {
  name: 'add',
  type: 'ADD_RESULT_FILENAMES',
  fields: { field: { name: '${DIR}/out', filemask: '.*' } },
};
const withFiles = { include_files: true, filetypes: { filetype: 'GENERAL' } };
const login = { use_auth: true, auth_user: USER, auth_password: PASSWORD };

async function unzipped(bytes: Buffer) {
  const files = {};
  for await (const { name, chunks } of zipEntries(`${scratch({ zip: bytes })}/zip`))
    files[name] = String(await buffer(chunks()));
  return files;
}

test('the entry sends its report, result files and images to every recipient', async () => {
  const server = await mailServer();
  const folder = scratch({ 'out/a.csv': 'one', 'logo.png': 'png', 'unused.png': '' });
  const embeddedimage = ['logo', 'unused'].map((id) => ({ image_name: `\${DIR}/${id}.png`, content_id: id }));
  const settings = {
    ...{ destination: 'bob@a.test cy@a.test', destinationBCc: 'hidden@a.test', replytoname: 'ETL', subject: 'Done' },
    ...{ use_HTML: true, comment: '<img src="cid:logo">', embeddedimages: { embeddedimage }, contact_person: '<b>' },
    ...{ use_Priority: true, priority: 'low', importance: 'high', ...withFiles },
  };
  expect((await run(kjb([addFiles, mail(server, settings)]), { folder })).ok).toBe(true);
  const [message] = server.messages;
  const text = message.text.replaceAll('=\r\n', '');
  expect(message.to).toEqual(['bob@a.test', 'cy@a.test', 'hidden@a.test']);
  for (const part of [
    'From: ETL <etl@a.test>',
    'X-Priority: 3',
    'Importance: high',
    'Content-ID: <logo>',
    'JobName    : test<br>',
    ': &lt;b&gt;',
  ])
    expect(text).toContain(part);
  expect(text).not.toContain('hidden@');
  expect(attachmentsOf(message)).toEqual({ 'a.csv': Buffer.from('one'), 'logo.png': Buffer.from('png') });
});

test('the entry zips the result files of the chosen kinds', async () => {
  const server = await mailServer();
  const zipping = mail(server, { ...withFiles, zip_files: true, zip_name: 'all.zip' });
  const logsOnly = mail(server, { name: 'logs', include_files: true, filetypes: { filetype: 'LOG' } });
  await run(kjb([addFiles, zipping, logsOnly]), { folder: scratch({ 'out/a': 'one', 'out/b': 'two' }) });
  expect(await unzipped(attachmentsOf(server.messages[0])['all.zip'])).toEqual({ a: 'one', b: 'two' });
  expect(attachmentsOf(server.messages[1])).toEqual({});
});

test.each(['TLS', 'SSL'])('%s needs a trusted certificate', async (kind) => {
  const { tls, trusted } = certificate();
  const server = await mailServer({ ...tls, secure: kind === 'SSL' });
  const job = kjb([mail(server, { ...login, use_secure_auth: true, secureconnectiontype: kind })]);
  expect((await run(job)).log).toMatch(/self.signed certificate/);
  expect((await run(job, { properties: trusted })).ok).toBe(true);
  expect(server.messages).toMatchObject([{ user: USER, secure: true }]);
});

test('a server without STARTTLS, a refused recipient and a bad address are failures', async () => {
  const server = await mailServer({ allowInsecureAuth: true });
  const logOf = async (settings) => (await run(kjb([mail(server, settings)]))).log;
  expect(await logOf({ ...login, use_secure_auth: true, secureconnectiontype: 'TLS' })).toContain('STARTTLS');
  expect(await logOf({ destination: 'a@a.test\r\nBcc:b@a.test' })).toContain('is not an e-mail address');
  expect(server.messages).toEqual([]);
  expect(await logOf({ destination: 'a@a.test nobody@a.test' })).toContain('refused nobody@a.test');
  expect(server.messages).toEqual([]);
});

test.each([false, true])('a stop ends a wait for the server (encrypted: %s)', async (secure) => {
  const [stop, { tls, trusted }] = [new AbortController(), certificate()];
  const server = await mailServer({ ...tls, onMailFrom: () => stop.abort() });
  const job = kjb([mail(server, { use_secure_auth: secure, secureconnectiontype: 'TLS' })]);
  expect((await run(job, { signal: stop.signal, properties: trusted })).result.stopped).toBe(true);
});

const mailRows = ({ port }, text, settings, folder = scratch()) =>
  run(
    ktr([
      grid('in', ['host', 'port:Integer', 'address', 'text'], [[HOST, port, 'bob@a.test', text]]),
      {
        name: 'mail',
        type: 'Mail',
        server: 'host',
        port: 'port',
        destination: 'address',
        replyto: 'address',
        ...settings,
      },
    ]),
    { folder },
  );

test("the step's fields cannot add headers", async () => {
  const server = await mailServer();
  const attachment = {
    attachContentFromField: true,
    attachContentField: 'address',
    attachContentFileNameField: 'text',
  };
  const { ok } = await mailRows(server, 'Hi\r\nX-More: 1', { subject: 'text', replytoname: 'text', ...attachment });
  expect(ok).toBe(true);
  expect(server.messages[0].text).not.toMatch(/^X-More/m);
  expect(server.messages[0].text).toContain(btoa('bob@a.test'));
});

test('the step attaches matching files, zipped only past the limit', async () => {
  const server = await mailServer();
  const folder = scratch({ 'a.csv': 'one', 'deep/a.csv': 'two', 'b.txt': '' });
  const files = { isFilenameDynamic: true, dynamicFieldname: 'text', zip_files: true, zip_name: 'all.zip' };
  await mailRows(server, `${folder}/a.csv`, { ...files, zip_limit_size: 1 });
  const fixed = {
    isFilenameDynamic: false,
    sourcefilefoldername: folder,
    sourcewildcard: '.*csv',
    include_subfolders: true,
  };
  await mailRows(server, '', { ...files, ...fixed });
  expect(attachmentsOf(server.messages[0])).toEqual({ 'a.csv': Buffer.from('one') });
  expect(await unzipped(attachmentsOf(server.messages[1])['all.zip'])).toEqual({ 'a.csv': 'one', '2/a.csv': 'two' });
});

test('the validator wants every address well formed', async () => {
  const check = async (emailAddress) => (await run(kjb([{ name: 'check', type: 'MAIL_VALIDATOR', emailAddress }]))).ok;
  expect([await check('a@a.test b@a.test'), await check('a@a.test b@')]).toEqual([true, false]);
});
