// Servers of remote files. Each is reached through a relay, which counts the connections and can cut them.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { S3, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import ssh2 from 'ssh2';
import { onTestFinished, vi } from 'vitest';
import { scratch } from './files.js';
import { ftpServer, HOST, listen, PASSWORD, publicKeyOf, sshKey, USER } from './network-servers.js';
import { findProgram } from './programs.js';
import { S3_LOGIN } from './s3-server.js';

export async function relayTo(target: number) {
  const open = new Set<net.Socket>();
  const cuts = { sent: [], received: [] };
  const counts = { connections: 0, cuts: 0 };

  async function forward(from: net.Socket, to: net.Socket, direction: 'sent' | 'received') {
    for await (let bytes of from) {
      const waiting = cuts[direction];
      if (waiting.length && (waiting[0] -= bytes.length) < 0) {
        to.write(bytes.subarray(0, waiting.shift()));
        counts.cuts++;
        for (const socket of open) socket.resetAndDestroy();
        return;
      }
      // An FTP server names the port of a transfer, which must go through the relay too.
      const passive = /^229 .*\|(\d+)\|/.exec(bytes.toString('latin1', 0, 80));
      if (passive) bytes = Buffer.from(`229 Passive (|||${await serve(Number(passive[1]))}|)\r\n`);
      await new Promise((resolve) => to.write(bytes, resolve));
    }
    to.end();
  }

  async function serve(port: number) {
    const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
      const far = net.connect({ port, host: HOST, allowHalfOpen: true, noDelay: true });
      const end = () => [near, far].forEach((socket) => socket.destroy());
      counts.connections++;
      open.add(near.on('close', () => open.delete(near)));
      near.on('close', () => far.end());
      far.on('error', end);
      forward(near, far, 'sent').catch(end);
      forward(far, near, 'received').catch(end);
    });
    return (await listen(server)).port;
  }

  return {
    port: await serve(target),
    counts,
    open,
    /** Cuts all connections each time that the client has sent or received so many more bytes. */
    cutAfter: (direction: 'sent' | 'received', ...bytes: number[]) => cuts[direction].push(...bytes),
  };
}

export function filesUnder(root: string) {
  const names = fs.readdirSync(root, { recursive: true }).filter((name) => fs.statSync(path.join(root, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(root, name), 'latin1')]));
}

/** OpenSSH's own SFTP server, behind an SSH server that takes a password or a key. */
export async function sftpFiles(files = {}, algorithms = undefined) {
  const [root, hostKey, userKey] = [scratch(files), sshKey(), sshKey()];
  const ssh = new ssh2.Server({ hostKeys: [hostKey], algorithms }, (client) => {
    client.on('error', () => undefined);
    client.on('authentication', (login) => {
      const hasKey = login.method === 'publickey' && login.key.data.toString('base64') === publicKeyOf(userKey);
      return hasKey || (login.method === 'password' && login.password === PASSWORD) ? login.accept() : login.reject();
    });
    client.on('session', (accept) =>
      accept().on('subsystem', (start) => {
        const server = spawn(findProgram('sftp-server').file, ['-d', root], { stdio: ['pipe', 'pipe', 'ignore'] });
        server.stdout.pipe(start()).pipe(server.stdin.on('error', () => undefined));
        client.on('close', () => server.kill());
      }),
    );
  });
  const { port } = await listen(net.createServer({ noDelay: true }, (socket) => ssh.injectSocket(socket)));
  const relay = await relayTo(port);
  const url = `sftp://${USER}:${PASSWORD}@${HOST}:${relay.port}${root}`;
  return { url, relay, root, hostKey, userKey, properties: {}, files: () => filesUnder(root) };
}

export async function ftpFiles(files = {}) {
  const { root, port } = await ftpServer(files);
  const relay = await relayTo(port);
  const url = `ftp://${USER}:${PASSWORD}@${HOST}:${relay.port}`;
  return { url, relay, root, properties: {}, files: () => filesUnder(root) };
}

/** Keeps Amazon's client from this machine's own settings, and from every server but `endpoint`. */
function confineAwsClient(endpoint: string) {
  const nowhere = path.join(scratch(), 'missing');
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  vi.stubEnv('AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED', 'true');
  vi.stubEnv('AWS_ENDPOINT_URL', endpoint);
  for (const name of ['AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE', 'PENTAHO_METASTORE_FOLDER'])
    vi.stubEnv(name, nowhere);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A new bucket on a server from `startS3`. `files` also shows each unfinished upload, under the name "upload". */
export async function s3Files(server, files = {}) {
  const relay = await relayTo(server.port);
  const endpoint = `http://${HOST}:${relay.port}`;
  confineAwsClient(endpoint);
  const client = new S3({
    endpoint: server.endpoint,
    region: 'us-east-1',
    forcePathStyle: true,
    credentials: S3_LOGIN,
  });
  onTestFinished(() => client.destroy());
  const Bucket = randomUUID();
  await client.createBucket({ Bucket });
  await Promise.all(
    Object.entries(files).map(([Key, Body]) =>
      client.putObject({ Bucket, Key, Body, ContentLength: Buffer.byteLength(Body) }),
    ),
  );
  return {
    url: `s3://${Bucket}`,
    bucket: Bucket,
    client,
    endpoint,
    relay,
    properties: { AWS_ACCESS_KEY_ID: S3_LOGIN.accessKeyId, AWS_SECRET_ACCESS_KEY: S3_LOGIN.secretAccessKey },
    async files() {
      const found = {};
      for await (const page of paginateListObjectsV2({ client }, { Bucket }))
        for (const { Key } of page.Contents ?? [])
          if (!Key.endsWith('/'))
            found[Key] = await (await client.getObject({ Bucket, Key })).Body.transformToString('latin1');
      for (const { Key } of (await client.listMultipartUploads({ Bucket })).Uploads ?? []) found.upload = Key;
      return found;
    },
  };
}
