// Throwaway message brokers on loopback.
import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { HOST, PASSWORD, USER } from './network-servers.js';
import { createServerHome, freePort } from './server-process.js';

const folderLike = (parent, prefix) =>
  path.join(
    parent,
    readdirSync(parent).find((name) => name.startsWith(prefix)),
  );

/** Debian's start scripts work only when they are installed, so this starts Erlang itself. */
export async function startRabbitMq() {
  const variables = { ERL_EPMD_PORT: String(await freePort()), ERL_EPMD_ADDRESS: HOST, LANG: 'C.UTF-8' };
  const home = await createServerHome('rabbitmq', variables);
  const { folder, root, port } = home;
  const erlang = path.join(root, 'usr/lib/erlang');
  const binaries = path.join(folderLike(erlang, 'erts-'), 'bin');
  const rabbit = folderLike(path.join(root, 'usr/lib/rabbitmq/lib'), 'rabbitmq_server-');
  const config = { 'listeners.tcp.1': `${HOST}:${port}`, default_user: USER, default_pass: PASSWORD };
  const lines = Object.entries({ ...config, 'distribution.listener.interface': HOST }).map((pair) => pair.join(' = '));
  writeFileSync(path.join(folder, 'rabbitmq.conf'), `${lines.join('\n')}\n`);
  const environment = {
    HOME: folder,
    ROOTDIR: erlang,
    BINDIR: binaries,
    EMU: 'beam',
    ERL_LIBS: path.join(rabbit, 'plugins'),
    RABBITMQ_HOME: rabbit,
    RABBITMQ_NODENAME: 'rabbit@localhost',
    RABBITMQ_DIST_PORT: await freePort(),
    RABBITMQ_CONFIG_FILE: path.join(folder, 'rabbitmq.conf'),
    RABBITMQ_CONF_ENV_FILE: path.join(folder, 'none'),
    RABBITMQ_ENABLED_PLUGINS_FILE: path.join(folder, 'plugins'),
    RABBITMQ_MNESIA_BASE: folder,
    RABBITMQ_LOG_BASE: folder,
    RABBITMQ_LOGS: '-',
  };
  const stopNames = await home.launch({ command: [path.join(binaries, 'epmd'), '-d'], ready: 'epmd running' });
  const erl = [path.join(binaries, 'erlexec'), '+S', '1', '+sbwt', 'none', '-noinput', '-start_epmd', 'false'];
  const stopBroker = await home.launch({
    command: [
      'env',
      ...Object.entries(environment).map((pair) => pair.join('=')),
      ...erl,
      '-boot',
      'start_sasl',
      '-s',
      'rabbit',
      'boot',
    ],
    ready: 'Server startup complete',
  });
  return {
    port,
    async stop() {
      await stopBroker();
      await stopNames();
      home.remove();
    },
  };
}

export async function startMosquitto() {
  const home = await createServerHome('mosquitto');
  const config = [`listener ${home.port} ${HOST}`, 'password_file passwords', 'max_queued_messages 0'];
  writeFileSync(path.join(home.folder, 'mosquitto.conf'), `${config.join('\n')}\n`);
  await home.run('mosquitto_passwd', ['-c', '-b', 'passwords', USER, PASSWORD]);
  const kill = await home.launch({ command: ['mosquitto', '-c', 'mosquitto.conf'], ready: 'running' });
  return { port: home.port, stop: () => kill().then(home.remove) };
}
