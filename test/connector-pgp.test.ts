// The PGP steps and entries, with GnuPG and a throwaway key ring.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { contentOf, grid, kjb, ktr, rejecting, scratch } from './support/files.js';
import { environmentUnder, findProgram, findUnder } from './support/programs.js';
import { run } from './support/run.js';

const PASSPHRASE = 'open "$(sesame)"';

let home, gpglocation;
const gpg = (args, input = '') => execFileSync(gpglocation, ['--batch', ...args], { input, stdio: 'pipe' });

beforeAll(() => {
  const { root, file } = findProgram('gpg');
  home = mkdtempSync(path.join(tmpdir(), 'samovar-gpg-'));
  gpglocation = path.join(home, 'my gpg');
  const libraries = environmentUnder(root).LD_LIBRARY_PATH ?? '';
  writeFileSync(gpglocation, `#!/bin/sh\nLD_LIBRARY_PATH='${libraries}' exec '${file}' --homedir '${home}' "$@"\n`, {
    mode: 0o755,
  });
  writeFileSync(path.join(home, 'gpg.conf'), `agent-program ${findUnder(root, ['gpg-agent'])}\ndisable-dirmngr\n`);
  writeFileSync(path.join(home, 'gpg-agent.conf'), 'default-cache-ttl 0\ns2k-count 65536\ndisable-scdaemon\n');
  // The first key is the default one, which signs.
  for (const [user, passphrase] of [
    ['signer@example.com', ''],
    ['ann@example.com', PASSPHRASE],
  ])
    gpg(['--pinentry-mode', 'loopback', '--passphrase', passphrase, '--quick-generate-key', user, 'future-default']);
});
// The agent ends when its folder is gone.
afterAll(() => rmSync(home, { recursive: true }));

const fields = (streamfield, resultfieldname) => ({ gpglocation, streamfield, resultfieldname });

test('a field is encrypted and decrypted, and a wrong passphrase rejects its row', async () => {
  const steps = [
    grid(
      'in',
      ['text', 'passphrase'],
      [
        ['é\nsecret ', PASSPHRASE],
        ['other', 'open-wrongly'],
      ],
    ),
    { name: 'encrypt', type: 'PGPEncryptStream', ...fields('text', 'armored'), keyname: 'ann@example.com' },
    {
      name: 'decrypt',
      type: 'PGPDecryptStream',
      ...fields('armored', 'plain'),
      passphraseFromField: true,
      passphraseFieldName: 'passphrase',
    },
    { name: 'bad', type: 'Dummy' },
  ];
  const { rows, log } = await run(ktr(steps, rejecting('decrypt')));
  expect(rows.encrypt[0]?.[2], log).toMatch(/^-----BEGIN PGP MESSAGE-----/);
  expect(
    rows.decrypt.map((row) => row[3]),
    JSON.stringify(rows.bad),
  ).toEqual(['é\nsecret ']);
  expect(rows.bad[0].slice(3)).toEqual([expect.stringContaining('Bad passphrase'), 'PGPDecryptStreamO01']);
});

const filesEntry = (type, field, settings = {}) => ({
  name: type,
  type,
  gpglocation,
  create_destination_folder: true,
  fields: { field },
  ...settings,
});
const line = (from, to, more = {}) => ({
  source_filefolder: `\${DIR}/${from}`,
  destination_filefolder: `\${DIR}/${to}`,
  ...more,
});

test('files are encrypted and decrypted by folder and wildcard', async () => {
  const large = randomBytes(300_000);
  const folder = scratch({ 'in/-$(a).csv': large, 'in/sub/b.csv': 'b', 'in/c.txt': 'c' });
  const encrypt = filesEntry(
    'PGP_ENCRYPT_FILES',
    line('in', 'sealed', { wildcard: '.*csv', userid: 'ann@example.com', action_type: 'signandencrypt' }),
    { include_subfolders: true },
  );
  const decrypt = filesEntry('PGP_DECRYPT_FILES', line('sealed', 'out', { passphrase: PASSPHRASE }), {
    include_subfolders: true,
    DoNotKeepFolderStructure: true,
  });
  const { result, log } = await run(kjb([encrypt, decrypt]), { folder });
  expect([result.ok, result.counters.written], log).toEqual([true, 2]);
  expect(readdirSync(path.join(folder, 'out')).sort()).toEqual(['-$(a).csv', 'b.csv']);
  expect(readFileSync(path.join(folder, 'out/-$(a).csv')).equals(large)).toBe(true);
  expect(contentOf(folder, 'sealed/sub/b.csv')).not.toBe('b');
});

test.each([
  ['do_nothing', true, 1],
  ['unique_name', true, 2],
  ['fail', false, 1],
])('with %s, a file that is there stays', async (iffileexists, ok, count) => {
  const folder = scratch({ 'a.txt': 'new', 'out/a.txt': 'old' });
  const seen = await run(
    kjb([filesEntry('PGP_ENCRYPT_FILES', line('a.txt', 'out', { userid: 'ann@example.com' }), { iffileexists })]),
    { folder },
  );
  expect([seen.ok, readdirSync(path.join(folder, 'out')).length, contentOf(folder, 'out/a.txt')]).toEqual([
    ok,
    count,
    'old',
  ]);
});

test('a file that breaks off leaves no output', async () => {
  const sealed = gpg(['--recipient', 'signer@example.com', '--encrypt'], randomBytes(300_000));
  const folder = scratch({ 'a.gpg': sealed.subarray(0, -100) });
  const { ok, log } = await run(kjb([filesEntry('PGP_DECRYPT_FILES', line('a.gpg', 'out'))]), { folder });
  expect([ok, readdirSync(path.join(folder, 'out'))]).toEqual([false, []]);
  expect(log).toContain('GPG ended with the status 2');
});

test('only a good signature is verified', async () => {
  const folder = scratch({ a: 'text\n', changed: 'test\n', 'a.sig': gpg(['--detach-sign'], 'text\n') });
  await run(
    kjb([
      filesEntry('PGP_ENCRYPT_FILES', line('a', 'a.asc', { action_type: 'sign' }), {
        asciiMode: true,
        destination_is_a_file: true,
      }),
    ]),
    { folder },
  );
  writeFileSync(path.join(folder, 'forged'), contentOf(folder, 'a.asc').replace('text', 'test'));
  async function isGood(name, useDetachedSignature = false) {
    const entry = {
      name: 'verify',
      type: 'PGP_VERIFY_FILES',
      gpglocation,
      filename: `\${DIR}/${name}`,
      useDetachedSignature,
      detachedfilename: '${DIR}/a.sig',
    };
    return (await run(kjb([entry]), { folder })).ok;
  }
  expect([await isGood('a.asc'), await isGood('a', true)]).toEqual([true, true]);
  expect([await isGood('forged'), await isGood('changed', true), await isGood('a'), await isGood('a.sig')]).toEqual([
    false,
    false,
    false,
    false,
  ]);
});
