import path from 'node:path';
import { Attribute } from 'ldapts';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { preview } from '../src/tools/preview.js';
import { grid, ktr, rejecting, scratch } from './support/files.js';
import { ask } from './support/get-fields.js';
import { MANAGER, startLdap, SUFFIX } from './support/ldap-server.js';
import { HOST, PASSWORD } from './support/network-servers.js';
import { relay, stallingRelay, tlsRelay } from './support/relay.js';
import { run } from './support/run.js';

const PEOPLE = `ou=people,${SUFFIX}`;

let server;
beforeAll(async () => {
  server = await startLdap();
  await server.client.add(PEOPLE, { objectClass: 'organizationalUnit' });
  for (let n = 0; n < 30; n++)
    await server.client.add(`cn=p${n},${PEOPLE}`, { objectClass: 'inetOrgPerson', sn: 'Lée', employeeNumber: ` ${n}` });
  const details = {
    objectClass: ['inetOrgPerson'],
    sn: ['Ann'],
    mail: ['a@example.com', 'b@example.com'],
    jpegPhoto: [Buffer.of(0xff, 0x0a)],
  };
  await server.client.add(
    `cn=ann,${SUFFIX}`,
    Object.entries(details).map(([type, values]) => new Attribute({ type, values })),
  );
});
afterAll(() => server.stop());

const login = () => ({
  host: HOST,
  port: server.port,
  useauthentication: true,
  username: MANAGER,
  password: PASSWORD,
  multivaluedseparator: '|',
});
const input = (fields, settings = {}) => ({
  name: 'read',
  type: 'LDAPInput',
  ...login(),
  searchbase: PEOPLE,
  searchScope: 'onelevel',
  fields: { field: fields.map((each, i) => ({ name: `f${i}`, ...(each.attribute ? each : { attribute: each }) })) },
  ...settings,
});
async function rowsOf(steps, options = {}) {
  const { ok, log, rows } = await run(ktr([steps].flat()), options);
  expect(ok, log).toBe(true);
  return rows.read;
}

test('LDAP input reads text, several values and bytes from the first naming context', async () => {
  const fields = ['dn', 'MAIL', { attribute: 'jpegPhoto', attribute_fetch_as: 'binary' }, 'title'];
  const step = input(fields, { searchbase: '', searchScope: 'subtree', filterstring: '(&(cn=ann)\n(sn=A*))' });
  expect(await rowsOf(step)).toEqual([[`cn=ann,${SUFFIX}`, 'a@example.com|b@example.com', 'ff0a', null]]);
});

test('bytes that are read as text must be valid', async () => {
  const { log } = await run(ktr([input(['jpegPhoto'], { searchbase: SUFFIX, filterstring: 'cn=ann' })]));
  expect(log).toContain('not valid UTF-8');
});

test('LDAP input reads every page, up to its limit, or nothing', async () => {
  const number = { attribute: 'employeeNumber', type: 'Integer', trim_type: 'both' };
  const paged = { usepaging: true, pagesize: 7, rownum: true, rownum_field: 'row' };
  const rows = await rowsOf(input([number, 'sn'], paged));
  expect(rows.map((row) => row.join())).toEqual(Array.from({ length: 30 }, (_, n) => `${n},Lée,${n + 1}`));
  expect(await rowsOf(input(['cn'], { ...paged, limit: 9 }))).toHaveLength(9);
  expect(await rowsOf(input(['cn'], { filterstring: 'cn=nobody' }))).toEqual([]);
  expect(await rowsOf(input([{ attribute: 'dnQualifier', sorted_key: true }, 'cn'], paged))).toHaveLength(30);
  expect((await run(ktr([input(['cn'], { useauthentication: false })]))).log).toContain('size limit exceeded');
});

test('LDAP input reads on after an empty page', async () => {
  let isFirstPage = true;
  const { port } = await relay(server.port, ({ sent, reply }) => {
    if (!isFirstPage || !sent.includes(PEOPLE)) return undefined;
    // The message that ends a page has the tag 0x65, which is an `e`.
    const end = reply.search(/0.{4}e.\n/s);
    if (end < 0) return 'hold';
    isFirstPage = false;
    return Buffer.from(reply.slice(end), 'latin1');
  });
  expect(await rowsOf(input(['cn'], { port, usepaging: true, pagesize: 7 }))).toHaveLength(23);
});

test('LDAP input searches for each row, and rejects one whose base is missing', async () => {
  const searches = grid(
    'in',
    ['base', 'filter'],
    [
      [`ou=nowhere,${SUFFIX}`, 'cn=*'],
      [PEOPLE, '(|(cn=p1)(cn=p2))'],
    ],
  );
  const step = input(['cn'], {
    searchbase: '',
    dynamicsearch: true,
    dynamicseachfieldname: 'base',
    dynamicfilter: true,
    dynamicfilterfieldname: 'filter',
  });
  const { rows } = await run(ktr([searches, step, { name: 'bad', type: 'Dummy' }], rejecting('read')));
  expect(rows.read.map((row) => row[2])).toEqual(['p1', 'p2']);
  expect(rows.bad.map((row) => row.slice(2))).toEqual([[expect.stringContaining('no such object'), 'LDAPINPUT001']]);

  const mistyped = input([{ attribute: 'sn', type: 'Integer' }], { filterstring: 'cn=p1' });
  const rejected = await run(ktr([mistyped, { name: 'bad', type: 'Dummy' }], rejecting('read')));
  expect(rejected.rows.bad).toEqual([[null, expect.stringContaining(`cn=p1,${PEOPLE}`), 'LDAPINPUT001']]);
});

test('TLS needs a trusted certificate, and starts before the login', async () => {
  let sent = '';
  const watched = await relay(server.port, (seen) => void (sent = seen.sent));
  const startsTls = input(['cn'], { protocol: 'LDAP TLS', port: watched.port, limit: 1 });
  expect(await rowsOf(startsTls, { properties: server.trusted })).toEqual([['p0']]);
  expect(sent).not.toContain(PASSWORD);
  expect((await run(ktr([startsTls]))).log).toContain('self-signed certificate');

  const { port, trusted } = await tlsRelay(server.port);
  const store = { useCertificate: true, trustStorePath: trusted['javax.net.ssl.trustStore'] };
  expect(await rowsOf(input(['cn'], { protocol: 'LDAP SSL', port, limit: 1, ...store }))).toEqual([['p0']]);
});

test('a wrong password, a cut connection and a stop all end LDAP input', async () => {
  const { log } = await run(ktr([input(['cn'], { password: 'open-wrongly' })]));
  expect([log.includes('invalid credentials'), log.includes('wrongly')]).toEqual([true, false]);
  const { port } = await relay(server.port, ({ reply }) => reply.includes('cn=p20') && 'cut');
  const cut = await run(ktr([input(['cn'], { port, usepaging: true, pagesize: 7 })]));
  expect([cut.ok, cut.rows.read.length]).toEqual([false, 14]);
  const stalled = await stallingRelay(server.port, 'ou=people');
  expect((await run(ktr([input(['cn'], { port: stalled.port })]), { signal: stalled.signal })).result.stopped).toBe(
    true,
  );
});

const output = (operationType, settings = {}) => ({
  name: 'write',
  type: 'LDAPOutput',
  ...login(),
  operationType,
  dnFieldName: 'dn',
  ...settings,
});

test('LDAP output inserts, changes, renames and deletes entries', async () => {
  const [dn, other] = ['bob', 'eve'].map((name) => `cn=${name},${SUFFIX}`);
  const attributes = (...names) => ({ fields: { field: names.map((name) => ({ name, update: name === 'mail' })) } });
  const all = attributes('objectClass', 'sn', 'mail');
  async function write(operation, settings, ...rows) {
    const source = grid(
      'in',
      ['dn', 'sn', 'mail', 'objectClass'],
      rows.map((row) => [...row, 'inetOrgPerson']),
    );
    const { counters, log, ok } = await run(ktr([source, output(operation, settings)]));
    const { searchEntries } = await server.client.search(SUFFIX, {
      filter: '(|(cn=bob)(cn=eve))',
      attributes: ['cn', 'sn', 'mail'],
    });
    return ok
      ? [
          counters.write.output,
          counters.write.updated,
          ...searchEntries.map(({ cn, sn, mail }) => `${cn} ${sn} ${mail}`),
        ]
      : log;
  }

  expect(await write('insert', all, [dn, ' B ', 'a@x|b@x'])).toEqual([1, 0, 'bob B a@x,b@x']);
  expect(await write('insert', all, [dn, 'B', null])).toContain('already exists');
  expect(await write('upsert', all, [dn, 'New', 'c@x'], [other, 'E', null])).toEqual([1, 1, 'bob B c@x', 'eve E ']);
  expect(await write('add', attributes('mail'), [dn, null, 'd@x'])).toEqual([0, 1, 'bob B c@x,d@x', 'eve E ']);
  expect(await write('delete', {}, [other, null, null])).toEqual([0, 1, 'bob B c@x,d@x']);
  expect(await write('update', attributes('sn', 'mail'), [dn, 'C', null], [other, 'F', null])).toEqual([
    0,
    1,
    'bob C ',
  ]);
  expect(await write('update', { ...attributes('sn'), failIfNotExist: true }, [other, 'F', null])).toContain(
    'no such object',
  );
  expect(await write('rename', { oldDnFieldName: 'dn', newDnFieldName: 'sn' }, [dn, other, null])).toEqual([
    1,
    0,
    'eve C ',
  ]);
});

test('a preview deletes no entry', async () => {
  const folder = scratch({ 'a.ktr': ktr([grid('in', ['dn'], [[`cn=p0,${PEOPLE}`]]), output('delete')]) });
  expect((await preview(path.join(folder, 'a.ktr'), 'write', { limit: 5 })).rows).toHaveLength(1);
  expect(await rowsOf(input(['cn'], { filterstring: 'cn=p0' }))).toHaveLength(1);
});

test('Get fields gives the attributes of the first entries', async () => {
  const { kinds } = await ask(
    ktr([input([], { name: 'it', searchbase: `cn=ann,${SUFFIX}`, searchScope: 'object' })]),
    'fields/field',
  );
  expect(kinds).toEqual(expect.arrayContaining(['dn:String', 'mail:String', 'jpegphoto:Binary']));
});
