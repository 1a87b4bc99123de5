import type { Client, ServerHostKeyAlgorithm } from 'ssh2';
import { messageOf } from '../../values/errors.js';
import { resolveLocalPath } from '../file-system/file-system.js';
import { readLocalFile } from '../local-files.js';
import { openSocket, stoppable, timeLimit, timeoutError, type Address, type Login, type Proxy } from './connection.js';
import { knownKeys, type KnownHosts } from './known-hosts.js';
import { allowedAlgorithms, withAlgorithmAdvice } from './ssh-algorithms.js';

export interface SshServer extends Address, Login {
  key?: { file: string; passphrase: string };
  compresses?: boolean;
  proxy?: Proxy;
  timeout?: number;
  knownHosts?: KnownHosts;
  /** Old algorithms to allow, separated by commas. */
  oldAlgorithms?: string;
}

type Callback<T> = (error?: Error | null, value?: T) => void;

/** An SSH connection on which every wait ends: by an answer, a time-out, a stop or the loss of the connection. */
export class SshConnection {
  readonly #waiting = new Set<Callback<never>>();
  #failure: Error | undefined;

  constructor(
    readonly client: Client,
    private readonly timeout: number,
    private readonly signal: AbortSignal,
  ) {
    client.on('error', (error) => this.fail(withAlgorithmAdvice(error)));
    client.on('close', () => this.fail(new Error('The server closed the connection.')));
  }

  get isClosed(): boolean {
    return this.#failure !== undefined;
  }

  fail(error: Error): void {
    this.#failure ??= error;
    for (const finish of this.#waiting) finish(this.#failure);
    this.client.destroy();
  }

  /** Makes a request. If it fails, the message is "Could not " and then `what`. */
  call<T = void>(what: string, start: (done: Callback<T>) => void, timeout = this.timeout): Promise<T> {
    const wait = (): Promise<T> =>
      new Promise((resolve, reject) => {
        const timer = timeout ? setTimeout(() => this.fail(timeoutError(timeout)), timeout) : undefined;
        const finish: Callback<T> = (error, value) => {
          clearTimeout(timer);
          this.#waiting.delete(finish);
          if (error) reject(new Error(`Could not ${what}: ${messageOf(error)}`, { cause: error }));
          else resolve(value as T);
        };
        this.#waiting.add(finish);
        try {
          if (this.#failure) finish(this.#failure);
          else start(finish);
        } catch (error) {
          finish(error as Error);
        }
      });
    return stoppable(this.signal, () => this.fail(new Error('Stopped.')), wait);
  }
}

const signatures: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
  'ssh-rsa',
];

export async function openSsh(server: SshServer, signal: AbortSignal): Promise<SshConnection> {
  const { host, port, user, password, key, proxy, timeout } = server;
  const privateKey = key && readLocalFile(resolveLocalPath(key.file));
  const known = knownKeys(server);
  // A server may have keys of several kinds. Only one of a kind that is on record can be recognized.
  const serverHostKey = signatures.filter((each) => known.types.includes(each.replace(/^rsa-.*/, 'ssh-rsa')));
  const client = new (await import('ssh2')).default.Client();
  const sock = await openSocket(server, { proxy, timeout, signal });
  const connection = new SshConnection(client, timeLimit(timeout), signal);
  try {
    await connection.call(`log in to ${host}:${port} as ${user}`, (done) => {
      client.on('ready', done);
      client.on('keyboard-interactive', (_name, _text, _language, prompts, answer) =>
        answer(prompts.map(() => password)),
      );
      client.connect({
        sock,
        username: user,
        password: key && !password ? undefined : password,
        privateKey,
        passphrase: key?.passphrase,
        tryKeyboard: password !== '',
        readyTimeout: 0,
        algorithms: {
          ...allowedAlgorithms(server.oldAlgorithms),
          ...(serverHostKey.length && { serverHostKey }),
          compress: server.compresses ? ['zlib@openssh.com', 'zlib', 'none'] : undefined,
        },
        hostVerifier(hostKey: Buffer) {
          const reason = known.reasonToRefuse(hostKey);
          if (reason) done(new Error(reason));
          return !reason;
        },
      });
    });
    return connection;
  } catch (error) {
    sock.destroy();
    throw error;
  }
}

/** Runs a command for as long as it takes, and gives what it has written. */
export function runCommand(connection: SshConnection, command: string): Promise<{ output: Buffer; errors: Buffer }> {
  return connection.call(
    'run the command',
    (done) => {
      connection.client.exec(command, (error, channel) => {
        if (error) return done(error);
        const output: Buffer[] = [];
        const errors: Buffer[] = [];
        channel.on('data', (chunk: Buffer) => output.push(chunk));
        channel.stderr.on('data', (chunk: Buffer) => errors.push(chunk));
        channel.on('close', () => done(null, { output: Buffer.concat(output), errors: Buffer.concat(errors) }));
        // A command that reads its input would otherwise wait for ever.
        channel.end();
      });
    },
    0,
  );
}
