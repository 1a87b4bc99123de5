// Real servers on loopback, each closed when its test ends.
import { execFileSync, spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import FtpServer from 'ftp-srv';
import { SMTPServer } from 'smtp-server';
import ssh2 from 'ssh2';
import { onTestFinished } from 'vitest';
import { scratch } from './files.js';

export const HOST = '127.0.0.1';
export const [USER, PASSWORD] = ['ann', 'open-sesame'];

/** A self-signed certificate, and the properties that make a run trust it. */
export function certificate(name = `IP:${HOST}`, folder = scratch()) {
  const [keyFile, file] = ['key.pem', 'cert.pem'].map((each) => path.join(folder, each));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test'.split(' ');
  execFileSync('openssl', [...request, '-addext', `subjectAltName=${name}`, '-keyout', keyFile, '-out', file], {
    stdio: 'ignore',
  });
  return {
    tls: { key: fs.readFileSync(keyFile), cert: fs.readFileSync(file) },
    trusted: { 'javax.net.ssl.trustStore': file },
  };
}

export async function listen(server: net.Server) {
  const sockets: net.Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => undefined)));
  await once(server.listen(0, HOST), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: (server.address() as net.AddressInfo).port, sockets };
}

export async function webServer(answer = (request, response): unknown => response.end('ok'), tls = undefined) {
  const requests = [];
  const server = (tls ? https.createServer(tls) : http.createServer()).on('request', async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: (await buffer(request)).toString('latin1') });
    answer(request, response);
  });
  const { port, sockets } = await listen(server);
  return { url: `http${tls ? 's' : ''}://${HOST}:${port}`, port, requests, sockets };
}

function join(socket: net.Socket, port: number, greeting: string | Buffer) {
  const far = net.connect(port, HOST, () => socket.write(greeting) && socket.pipe(far).pipe(socket));
  far.on('error', () => socket.destroy());
  socket.on('close', () => far.destroy());
}

/** An HTTP proxy that wants a login, and leads only to loopback. */
export async function httpProxy() {
  const passed = [];
  const admits = ({ method, url, headers }) =>
    headers['proxy-authorization'] === `Basic ${btoa(`${USER}:${PASSWORD}`)}` && passed.push(`${method} ${url}`);
  const server = http.createServer((request, response) => {
    if (!admits(request)) return response.writeHead(407, { 'Proxy-Authenticate': 'Basic' }).end();
    const { port, pathname } = new URL(request.url);
    http.get({ host: HOST, port, path: pathname, agent: false }, (answer) => answer.pipe(response));
  });
  server.on('connect', (request, socket: net.Socket) => {
    if (admits(request)) join(socket, Number(request.url.split(':')[1]), 'HTTP/1.1 200 OK\r\n\r\n');
    else socket.end('HTTP/1.1 407 Login\r\n\r\n');
  });
  return { port: (await listen(server)).port, passed };
}

/** A SOCKS5 proxy that leads only to loopback. */
export function socksProxy() {
  return listen(
    net.createServer((socket) =>
      socket.once('data', () => {
        socket.write(Buffer.from([5, 0]));
        socket.once('data', (ask) =>
          join(socket, ask.readUInt16BE(ask.length - 2), Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0])),
        );
      }),
    ),
  );
}

export async function mailServer(options = {}) {
  const messages = [];
  const smtp = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    ...('key' in options ? {} : { disabledCommands: ['STARTTLS'] }),
    onAuth: ({ username, password }, session, done) =>
      password === PASSWORD ? done(null, { user: username }) : done(new Error('Bad login')),
    onRcptTo: ({ address }, session, done) => done(address.startsWith('nobody') ? new Error('No such user') : null),
    async onData(stream, { envelope, user, secure }, done) {
      // A message that breaks off is not delivered.
      const text = (await buffer(stream).catch(() => undefined))?.toString();
      if (text === undefined) return;
      messages.push({ to: envelope.rcptTo.map(({ address }) => address), user, secure, text });
      done();
    },
    ...options,
  }).on('error', () => undefined);
  return { port: (await listen(smtp.server)).port, messages };
}

/** The base64 attachments of a message, by name. */
export function attachmentsOf({ text }) {
  const parts = text.matchAll(/filename="?([^"\r]+)"?\r\n(?:.+\r\n)*\r\n([\w+/=\r\n]*)/g);
  return Object.fromEntries([...parts].map(([, name, content]) => [name, Buffer.from(content, 'base64')]));
}

export const sshKey = () =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' }) as string;

export const publicKeyOf = (key: string) =>
  (ssh2.utils.parseKey(key) as ssh2.ParsedKey).getPublicSSH().toString('base64');

function serveFiles(sftp, root: string, { alsoLists = [], intercept = (): unknown => undefined }) {
  const { OK, EOF, FAILURE } = ssh2.utils.sftp.STATUS_CODE;
  const local = (name) => path.join(root, path.join('/', name));
  const opened = [];
  const handleFor = (value) => Buffer.from(String(opened.push(value) - 1));
  const attrsOf = (name) => ({ mode: fs.statSync(local(name)).mode });
  const answers = {
    REALPATH: (id, name) => sftp.name(id, [{ filename: path.join('/', name) }]),
    STAT: (id, name) => sftp.attrs(id, attrsOf(name)),
    OPEN: (id, name, flags) =>
      sftp.handle(id, handleFor(fs.openSync(local(name), ssh2.utils.sftp.flagsToString(flags)))),
    OPENDIR(id, folder) {
      const items = fs
        .readdirSync(local(folder))
        .map((filename) => ({ filename, attrs: attrsOf(`${folder}/${filename}`) }));
      sftp.handle(id, handleFor([...items, ...alsoLists.map((filename) => ({ filename, attrs: { mode: 0o100644 } }))]));
    },
    READDIR: (id, handle) => (opened[handle].length ? sftp.name(id, opened[handle].splice(0)) : sftp.status(id, EOF)),
    READ(id, handle, offset, length) {
      // Less than is asked for, as a server may give.
      const bytes = Buffer.alloc(Math.min(length, 20_000));
      const count = fs.readSync(opened[handle], bytes, 0, bytes.length, offset);
      return count ? sftp.data(id, bytes.subarray(0, count)) : sftp.status(id, EOF);
    },
  };
  const changes = {
    WRITE: (handle, offset, bytes) => fs.writeSync(opened[handle], bytes, 0, bytes.length, offset),
    CLOSE: (handle) => Array.isArray(opened[handle]) || fs.closeSync(opened[handle]),
    REMOVE: (name) => fs.rmSync(local(name)),
    RENAME(name, target) {
      if (fs.existsSync(local(target))) throw new Error('The target exists.');
      fs.renameSync(local(name), local(target));
    },
    SETSTAT: (name, { mode }) => fs.chmodSync(local(name), mode),
    MKDIR: (name) => fs.mkdirSync(local(name)),
  };
  for (const kind of Object.keys({ ...answers, ...changes })) {
    sftp.on(kind, (id, ...args) => {
      try {
        if (intercept(kind, ...args) === 'ignore') return;
        if (answers[kind]) return answers[kind](id, ...args);
        changes[kind](...args);
        sftp.status(id, OK);
      } catch {
        sftp.status(id, FAILURE);
      }
    });
  }
}

function runInShell(channel: ssh2.ServerChannel, command: string, cwd: string) {
  const shell = spawn('sh', ['-c', command], { cwd });
  channel.pipe(shell.stdin).on('error', () => undefined);
  shell.stdout.pipe(channel, { end: false });
  shell.stderr.pipe(channel.stderr, { end: false });
  shell.on('close', (status) => {
    channel.exit(status ?? 1);
    channel.end();
  });
  onTestFinished(() => void shell.kill());
}

/** `intercept` sees each request, and may throw to fail it or give 'ignore' to leave it unanswered. */
export async function sftpServer(files = {}, options = {}) {
  const [root, hostKey, userKey] = [scratch(files), sshKey(), sshKey()];
  const ssh = new ssh2.Server({ hostKeys: [hostKey] }, (client) => {
    client.on('error', () => undefined);
    client.on('authentication', (login) => {
      const hasKey = login.method === 'publickey' && login.key.data.toString('base64') === publicKeyOf(userKey);
      return hasKey || (login.method === 'password' && login.password === PASSWORD) ? login.accept() : login.reject();
    });
    client.on('session', (accept) =>
      accept()
        .on('sftp', (start) => serveFiles(start(), root, options))
        .on('exec', (start, refuse, { command }) => runInShell(start(), command, root)),
    );
  });
  const { port } = await listen(net.createServer({ noDelay: true }, (socket) => ssh.injectSocket(socket)));
  return {
    root,
    port,
    hostKey,
    userKey,
    login: { servername: HOST, serverport: port, username: USER, password: PASSWORD },
  };
}

export async function ftpServer(files = {}, { tls = undefined, scheme = 'ftp' } = {}) {
  const root = scratch(files);
  const log = new Proxy({}, { get: (_, name) => () => (name === 'child' ? log : undefined) });
  const signals = ['SIGTERM', 'SIGINT', 'SIGQUIT'] as const;
  const before = signals.map((signal) => process.listeners(signal));
  const ftp = new FtpServer({ url: `${scheme}://${HOST}:0`, pasv_url: HOST, pasv_min: 41000, tls: tls ?? false, log });
  // The library would exit the process on a signal.
  for (const [i, signal] of signals.entries())
    for (const listener of process.listeners(signal)) if (!before[i].includes(listener)) process.off(signal, listener);
  const users = [];
  ftp.on('login', ({ username, password }, accept, refuse) => {
    users.push(username);
    return password === PASSWORD ? accept({ root }) : refuse(new Error('Bad login'));
  });
  const { port } = await listen(ftp.server);
  return { root, port, users, login: { servername: HOST, port, serverport: port, username: USER, password: PASSWORD } };
}
