import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { encryptPassword, isSecretName, maskSecrets } from '../src/project/secrets.js';
import { useDatabases } from './support/databases.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { ftpServer, HOST, httpProxy, mailServer, sftpServer, webServer } from './support/network-servers.js';
import { command } from './support/run.js';
import {
  background,
  declaring,
  historyOf,
  linesOf,
  samovar,
  scriptJob,
  shell,
  until,
  waitingJob,
} from './support/tasks.js';

/** Every planted secret has this in it, in whatever way it is escaped. */
const MARK = 'hush';
const leaks = (text) => text.split('\n').filter((line) => line.includes(MARK) || /Encrypted \w{20}/.test(line));

test.each([
  ['https://h/p?a=1&access_token=x&b=2', 'https://h/p?a=1&access_token=***&b=2'],
  ['postgresql://h/db?sslpasswd=x', 'postgresql://h/db?sslpasswd=***'],
  ['jdbc:sqlserver://h;user=a;pwd={x; y};b=1', 'jdbc:sqlserver://h;user=a;pwd=***;b=1'],
  ['jdbc:oracle:thin:ann/x@h:1521:db', 'jdbc:oracle:thin:ann/***@h:1521:db'],
  ['mysql://ann:x/y@z@h/db', 'mysql://ann:***@h/db'],
  ['redis://:x@h', 'redis://:***@h'],
  ['> Authorization: Bearer x.y', '> Authorization: Bearer ***'],
  ['http://h:8080/users/ann@example.com?page=1', 'http://h:8080/users/ann@example.com?page=1'],
])('%s is shown as %s', (text, shown) => expect(maskSecrets(text)).toBe(shown));

test('a name tells a secret', () => {
  const names = ['DB_PASS_PROD', 'dbPass', 'db.passwd.1', 'AWS_ACCESS_KEY', 'x-api-key', 'CREDENTIALS', 'PRIVATE_KEY'];
  names.push('DB_PASSCODE', 'SFTP_PASSKEY', 'dbPassProd', 'DERBYPASS', 'PASSWORT', 'ftppassphrase', 'DB_PW', 'PSWD');
  const settings = [
    'BYPASS',
    'PASSENGERS',
    'maxPassengerAge',
    'FTP_PASSIVE',
    'ROWS_PASSED',
    'PASS_THROUGH',
    'SORT_KEY',
  ];
  expect([...names, ...settings].filter(isSecretName)).toEqual(names);
});

describe('a password that is also a name or an everyday word', () => {
  const database = useDatabases('postgresql');
  const query = (connection) => ({ name: 'read', type: 'TableInput', connection, sql: 'SELECT 1' });

  test.each(['shop', 'password', 'Orders_2024'])('is not given away by check: %s', async (password) => {
    const connection = { name: password, type: 'MYSQL', server: HOST, password };
    const upload = {
      name: 'put',
      type: 'SFTPPUT',
      password: '${SFTP_PASSWORD}',
      localdirectory: `D:\\${password} data`,
    };
    const cwd = scratch({ 'a.ktr': ktr([query(password)], { connection }), 'a.kjb': kjb([upload]) });
    const { stdout } = await samovar(cwd, 'check', '.', '--var', `SFTP_PASSWORD=${password}`);
    expect(stdout).toContain(`The connection "${password}" holds a password`);
    expect(stdout).not.toContain('***');
  });

  test('is hidden by check in a setting that takes it from a variable', async () => {
    const cwd = scratch({ 'a.kjb': kjb([{ name: 'make', type: 'CREATE_FOLDER', foldername: 'D:\\a ${PASS}\\b' }]) });
    const { stdout } = await samovar(cwd, 'check', '.', '--var', 'PASS=hush');
    expect([stdout, leaks(stdout)]).toEqual([expect.stringContaining('a ***'), []]);
  });

  test.each(['shop', 'password', 'failed'])('is not given away by a log or the history: %s', async (password) => {
    const connection = (await database()).connection({}, { name: 'shop', username: 'shop', password: '${DB_PASS}' });
    const cwd = scratch({ 'a.ktr': ktr([query('shop')], { connection, info: declaring('DB_PASS', 'DB_USER') }) });
    const given = ['-p', `DB_PASS=${password}`, '-p', 'DB_USER=shop', '--history', 'h.db'];
    await samovar(cwd, 'run', 'a.ktr', ...given);
    const [{ id }] = await historyOf(cwd, '--history', 'h.db');
    const { stdout } = await samovar(cwd, 'history', id, '--history', 'h.db');
    expect(stdout).toMatch(/The connection "shop" could not be opened: .*"shop"/);
    expect(stdout.match(/.{8}\*\*\*/g)).toEqual(['DB_PASS=***']);
  });

  test.each([
    [
      "a step's setting",
      {
        'a.ktr': ktr([{ name: 'read', type: 'ExcelInput', password: 'processing', fields: { field: { name: 'a' } } }]),
      },
    ],
    [
      "a child's parameter",
      {
        'a.kjb': kjb([
          {
            name: 'load',
            type: 'TRANS',
            filename: 'b.ktr',
            parameters: { parameter: { name: 'DB_PASS', value: 'processing' } },
          },
        ]),
        'b.ktr': ktr([grid('in', ['a'], [['x']])], {
          info: { parameters: { parameter: { name: 'FTP_PASS', default_value: 'started' } } },
        }),
      },
    ],
  ])('is not given away by a log if it is in %s', async (_, files) => {
    const { stdout } = await samovar(scratch(files), 'run', Object.keys(files)[0], '--level', 'Detailed');
    expect(stdout).toMatch(/Dispatching started[^]*Finished processing/);
  });

  test.each([
    { type: 'WRITE_TO_LOG', logmessage: 'got ${DB_PASS}' },
    { type: 'WRITE_TO_LOG', logmessage: '${COPY}' },
    shell('echo "got $DB_PASS"'),
  ])('is hidden where it is printed, and still shown as a name: %j', async (entry) => {
    const connection = { name: 'shop', type: 'SQLITE', database: '.', password: '${DB_PASS}' };
    const entries = [
      { ...entry, name: 'print' },
      { name: 'load shop', type: 'SQL', connection: 'shop', sql: 'SELECT 1' },
    ];
    const cwd = scratch({
      'a.kjb': kjb(entries, { connection }),
      'kettle.properties': 'DB_PASS=shop\nCOPY=got ${DB_PASS}',
    });
    const { stdout, stderr } = await samovar(cwd, 'run', 'a.kjb');
    expect((stdout + stderr).match(/.{4}\*\*\*/g)).toEqual(['got ***']);
    expect(stderr).toContain('The connection "shop" could not be opened');
  });
});

test('only its owner can read a history, its journals and its locks, even those that were there', async () => {
  const cwd = scratch({
    'a.kjb': scriptJob('find .samovar -perm /077 >> open; ls .samovar >> made'),
    'samovar.yaml': 'tasks: { a: { file: a.kjb, lock: true } }',
  });
  await samovar(cwd, 'run', 'a');
  for (const name of ['', ...readdirSync(`${cwd}/.samovar`, { recursive: true })])
    chmodSync(`${cwd}/.samovar/${name}`, 0o755);
  await samovar(cwd, 'run', 'a');
  expect(linesOf(cwd, 'made')).toEqual(expect.arrayContaining(['history.db', 'history.db-wal', 'locks']));
  expect(linesOf(cwd, 'open')).toEqual([]);

  chmodSync(cwd, 0o755);
  await samovar(cwd, 'run', 'a.kjb', '--history', 'own.db');
  expect([cwd, `${cwd}/own.db`].map((file) => statSync(file).mode & 0o777)).toEqual([0o755, 0o600]);
});

/** A job in which every login is wrong, and scripts print what they are given. */
async function leakyProject() {
  const web = await webServer((request, response) => response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end());
  const [ftp, sftp, smtp, proxy] = [await ftpServer(), await sftpServer(), await mailServer(), await httpProxy()];
  const here = `${HOST}:${web.port}`;
  const connection = [
    { name: 'form', type: 'POSTGRESQL', server: HOST, port: web.port, password: encryptPassword('form-hush') },
    ...[`jdbc:postgresql://ann:url/hush@${here}/db`, `jdbc:unheard://${here};pwd=option-hush`].map((attribute, i) => ({
      name: `url ${i}`,
      type: 'GENERIC',
      attributes: { attribute: { code: 'CUSTOM_URL', attribute } },
    })),
    { name: 'given' },
  ];
  const get = { targetdirectory: '.' };
  const http = (url, more = {}) => ({ type: 'HTTP', url, targetfilename: 'got', ...more });
  const entries = [
    ...['form', 'url 0', 'given'].map((name) => ({ type: 'SQL', connection: name, sql: 'SELECT 1' })),
    http(`http://ann:login-hush@${here}/\${API_KEY}?token=query-hush`, { username: 'ann', password: 'http-hush' }),
    http(`ann:schemeless-hush@${here}`),
    http(web.url, { headers: { header: { header_name: 'Authorization', header_value: 'Bearer\nheader-hush' } } }),
    { type: 'FTP', ...ftp.login, ...get, password: 'ftp-hush' },
    { type: 'SFTP', ...sftp.login, ...get, usekeyfilename: true, keyfilename: 'key', keyfilepass: 'phrase-hush' },
    {
      ...{ type: 'SFTP', ...sftp.login, ...get, proxyType: 'HTTP', proxyHost: HOST, proxyPort: proxy.port },
      ...{ proxyUsername: 'ann', proxyPassword: 'proxy-hush' },
    },
    {
      ...{ type: 'MAIL', server: HOST, port: smtp.port, destination: 'a@b.c', replyto: 'a@b.c' },
      ...{ use_auth: true, auth_user: 'ann', auth_password: 'mail-hush' },
    },
    { type: 'TRANS', filename: 'script.ktr' },
    shell('echo "$API_KEY $DB_PASS_PROD $PRIVATE_KEY $STORED_PASSWORD $COPY $ADDRESS $OUTER_TOKEN"; exit 1'),
  ].map((entry, i) => ({ ...entry, name: `entry ${i}` }));
  const hops = entries.map(({ name }, i) => [entries[i - 1]?.name ?? 'Start', name, 'always']);
  const jsScript_script = `throw JSON.stringify([getVariable('API_KEY', ''),
    org.pentaho.di.core.encryption.Encr.decryptPasswordOptionallyEncrypted(getVariable('STORED_PASSWORD', ''))])`;
  const script = {
    name: 'script',
    type: 'ScriptValueMod',
    jsScripts: { jsScript: { jsScript_type: 0, jsScript_script } },
  };
  const parameter = [
    { name: 'DB_PASS_PROD', default_value: 'default-hush' },
    { name: 'ADDRESS', default_value: `${web.url}?api_key=address-hush` },
    { name: 'COPY' },
  ];
  const job = (connections) => kjb(entries, { hops, connection: connections, parameters: { parameter } });
  const cwd = scratch({
    'main.kjb': job(connection),
    'script.ktr': ktr([grid('in', ['s'], [['a']]), script]),
    key: sftp.userKey.slice(0, 100),
    'prod.env': `API_KEY='a "b" hush'\nPRIVATE_KEY="first-hush\nsecond-hush"\nSTORED_PASSWORD=${encryptPassword('stored-hush')}`,
  });
  const options = ['--env-file', 'prod.env', '--connection', `given=postgresql://ann:given%2Dhush@${here}/db`];
  return { cwd, options, env: { OUTER_TOKEN: 'outer-hush', HOME: cwd } };
}

describe('planted secrets', () => {
  test('are in no log, outcome, report or history of a run', async () => {
    const { cwd, options, env } = await leakyProject();
    const outputs = ['--level', 'Rowlevel', '--json', '--log-file', 'run.log', '--report', 'run.html'];
    const args = ['run', 'main.kjb', ...options, ...outputs, '-p', 'COPY=first-hush', '--history', 'history.db'];
    const { code, stdout, stderr } = await command('samovar', args, { cwd, env });
    expect([code, stderr]).toEqual([1, expect.stringContaining('(stdout) *** ***')]);
    const written = readdirSync(cwd).filter((name) => /^(run|history)\./.test(name));
    expect(
      leaks([stdout, stderr, ...written.map((name) => readFileSync(`${cwd}/${name}`, 'latin1'))].join('\n')),
    ).toEqual([]);
  });

  test('are in nothing that check or -listparam says', async () => {
    const { cwd, options, env } = await leakyProject();
    const files = ['--html', 'check.html', '--starter-env', 'starter.env'];
    const said = [
      await command('samovar', ['check', 'main.kjb', ...options, '--json', ...files], { cwd, env }),
      await command('kitchen', ['-file=main.kjb', '-listparam'], { cwd, env }),
    ].flatMap(({ stdout, stderr }) => [stdout, stderr]);
    expect(leaks([...said, ...linesOf(cwd, 'check.html'), ...linesOf(cwd, 'starter.env')].join('\n'))).toEqual([]);
  });

  test.each([
    [['graph', 'a.ktr', 'PASSWORD=hush'], 'Unknown argument'],
    [['run', 'a.ktr'], 'not well-formed'],
    [['run', 'task', '--root', 'tasks'], 'needs quotes'],
  ])('are not quoted by what refuses %j', async (args, message) => {
    const cwd = scratch({
      'a.ktr': '<a><password>a<hush</password></a>',
      'tasks/samovar.yaml': 'var: { PASSWORD: *hush }',
    });
    const { stderr } = await command('samovar', args, { cwd });
    expect([stderr, leaks(stderr)]).toEqual([expect.stringContaining(message), []]);
  });

  test('leave the process list', async () => {
    const cwd = scratch({
      'a.kjb': kjb([shell('echo >> started; sleep 600')], { ...declaring('PASS'), connection: { name: 'db' } }),
    });
    const secrets = ['-p', 'PASS=hush', '--var=A_TOKEN=b hush', '--connection', `db=mysql://a:hush@${HOST}/db`];
    const { child } = background(cwd, ['run', 'a.kjb', ...secrets]);
    await until(() => linesOf(cwd, 'started').length);
    const shown = readFileSync(`/proc/${child.pid}/cmdline`, 'utf8');
    expect([shown, leaks(shown)]).toEqual([expect.stringContaining('run a.kjb -p PASS=***'), []]);
  });

  test('are not in the last words of a process that crashes', async () => {
    const plugin = `setTimeout(() => { throw new Error(process.env.A_TOKEN); }, 300); export default [];`;
    const cwd = scratch({ 'a.kjb': waitingJob, 'plugin.mjs': plugin });
    const args = ['run', 'a.kjb', '--plugin', 'plugin.mjs'];
    const { code, stderr } = await command('samovar', args, { cwd, env: { A_TOKEN: 'crash-hush' } });
    expect([code, stderr, leaks(stderr)]).toEqual([2, expect.stringContaining('Error: ***'), []]);
  });
});
