// Throwaway servers of H2, Firebird and ClickHouse. Each gives the URL of one empty database.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { once } from 'node:events';
import { afterAll, vi } from 'vitest';
import { createServerHome, freePort } from './server-process.js';

const LOGIN = 'tester:secret-word';
const [USER, PASSWORD] = LOGIN.split(':');

const untilListening = (port) =>
  vi.waitFor(
    async () => {
      const socket = connect(port, '127.0.0.1');
      await once(socket, 'connect').finally(() => socket.destroy());
    },
    { timeout: 60_000 },
  );

const servers = {
  async h2({ root, folder, port, run, launch }) {
    const java = [
      '-XX:TieredStopAtLevel=1',
      '-Dh2.bindAddress=127.0.0.1',
      '-cp',
      path.join(root, 'usr/share/java/h2.jar'),
    ];
    const tcpPort = await freePort();
    const ports = ['-tcp', '-tcpPort', String(tcpPort), '-pg', '-pgPort', String(port)];
    const server = ['org.h2.tools.Server', ...ports, '-ifNotExists', '-baseDir', folder];
    const kill = await launch({ command: ['java', ...java, ...server], ready: 'PG server running' });
    // The database is made through JDBC, as Kettle would make it, and is kept open as the manual says.
    const login = [
      '-url',
      `jdbc:h2:tcp://127.0.0.1:${tcpPort}/test;DB_CLOSE_DELAY=-1;MODE=PostgreSQL`,
      '-user',
      USER,
      '-password',
      PASSWORD,
    ];
    await run('java', [...java, 'org.h2.tools.Shell', ...login, '-sql', 'CREATE TABLE made_by_jdbc AS SELECT 7 id']);
    return { kill, url: `h2://${LOGIN}@127.0.0.1:${port}/test` };
  },

  async firebird({ root, folder, port, run, launch }) {
    const installed = path.join(
      root,
      `usr/lib/${process.arch === 'x64' ? 'x86_64' : 'aarch64'}-linux-gnu/firebird/3.0`,
    );
    for (const name of ['plugins', 'firebird.msg'])
      cpSync(path.join(installed, name), path.join(folder, name), { recursive: true });
    mkdirSync(path.join(folder, 'intl'));
    cpSync(path.join(installed, 'intl/libfbintl.so'), path.join(folder, 'intl/libfbintl.so'));
    cpSync(path.join(root, 'etc/firebird/3.0/fbintl.conf'), path.join(folder, 'intl/fbintl.conf'));
    const settings = [
      'Providers = Engine12',
      `RemoteServicePort = ${port}`,
      'RemoteBindAddress = 127.0.0.1',
      `SecurityDatabase = ${folder}/users.fdb`,
    ];
    writeFileSync(path.join(folder, 'firebird.conf'), settings.join('\n'));
    const script = `CREATE DATABASE '${folder}/users.fdb'; CREATE USER ${USER} PASSWORD '${PASSWORD}'; COMMIT;
      CREATE DATABASE '${folder}/test.fdb' USER '${USER.toUpperCase()}' DEFAULT CHARACTER SET UTF8;`;
    writeFileSync(path.join(folder, 'init.sql'), script);
    // Only a boot build looks for its plugins in its own folder.
    const own = ['FIREBIRD_BOOT_BUILD=1', ...['', '_LOCK', '_MSG'].map((name) => `FIREBIRD${name}=${folder}`)];
    await run('env', [...own, path.join(root, 'usr/bin/isql-fb'), '-q', '-b', '-user', 'SYSDBA', '-i', 'init.sql']);
    // The server prints nothing when it is ready.
    const command = ['sh', '-c', 'echo started; exec "$@"', 'sh', 'env', ...own, path.join(root, 'usr/sbin/firebird')];
    const kill = await launch({ command, ready: 'started' });
    await untilListening(port);
    return { kill, url: `firebird://${LOGIN}@127.0.0.1:${port}/${folder}/test.fdb` };
  },

  async clickhouse({ folder, port, launch }) {
    const settings = `<yandex>
      <logger><console>1</console><level>information</level></logger>
      <listen_host>127.0.0.1</listen_host><http_port>${port}</http_port>
      <path>${folder}/data/</path><timezone>UTC</timezone><mark_cache_size>10000000</mark_cache_size>
      <send_crash_reports><enabled>false</enabled></send_crash_reports>
      <profiles><default/></profiles><quotas><default/></quotas>
      <users><${USER}>
        <password>${PASSWORD}</password><networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>
      </${USER}></users>
    </yandex>`;
    writeFileSync(path.join(folder, 'config.xml'), settings);
    const kill = await launch({
      command: ['clickhouse-server', '--config-file=config.xml'],
      ready: 'Ready for connections',
    });
    return { kill, url: `clickhouse://${LOGIN}@127.0.0.1:${port}/default` };
  },
};

/** Call in a `describe`. Gives a function that gives the URL. The server starts when it is first needed. */
export function useServer(kind) {
  let starting;
  async function start() {
    const home = await createServerHome(kind);
    return { home, ...(await servers[kind](home)) };
  }
  afterAll(async () => {
    const server = await starting;
    await server?.kill();
    server?.home.remove();
  });
  return async () => (await (starting ??= start())).url;
}
