// Starts and stops the process of a throwaway server.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, cpSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { environmentUnder, findProgram, findUnder, isFromConda } from './programs.js';

const NOBODY = { uid: 65534, gid: 65534 };

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

function isOpenToAll(folder) {
  const parent = path.dirname(folder);
  return (statSync(folder).mode & 0o001) !== 0 && (parent === folder || isOpenToAll(parent));
}

/**
 * Makes a folder and finds a port for one server. `program` is a name that `findProgram` knows. Several of Debian's servers
 * refuse to run as root, so root runs those as nobody. `variables` are added to the server's environment.
 */
export async function createServerHome(program = undefined, variables = {}) {
  const user = program && !isFromConda(program) && process.getuid?.() === 0 ? NOBODY : undefined;
  const found = program ? findProgram(program) : { root: '/', emulator: [] };
  let { root } = found;
  const folder = mkdtempSync(path.join(tmpdir(), `samovar-${program ?? 'server'}-`));
  if (user) chownSync(folder, user.uid, user.gid);
  if (user && !isOpenToAll(root)) {
    // The programs were unpacked inside a checkout that only root can read.
    cpSync(root, path.join(folder, 'programs'), { recursive: true, verbatimSymlinks: true });
    root = path.join(folder, 'programs');
  }
  const env = { PATH: process.env.PATH, TMPDIR: folder, TZ: 'UTC', ...environmentUnder(root), ...variables };
  const options = { ...user, cwd: folder, env };
  const fileOf = (name) => (path.isAbsolute(name) ? name : (findUnder(root, [name]) ?? name));
  function commandOf(name, args): [string, string[]] {
    const [file, ...rest] = [...found.emulator, fileOf(name), ...args];
    return [file, rest];
  }

  return {
    folder,
    /** Where the server's programs are: / or a folder of unpacked packages. */
    root,
    port: await freePort(),
    /** Runs a program to its end, as the server's user. */
    run: (name, args) => promisify(execFile)(...commandOf(name, args), options),
    /** Starts the server and waits until it prints `ready`. Gives a function that kills it. */
    async launch({ command: [name, ...args], ready, stopSignal = 'SIGKILL', onReady = (log: string): unknown => log }) {
      const server = spawn(...commandOf(name, args), { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
      const exited = once(server, 'exit');
      let log = '';
      await new Promise((resolve, reject) => {
        const onOutput = (text) => {
          log = log.slice(-4000) + text;
          if (log.includes(ready)) resolve(onReady(log));
        };
        server.stdout.on('data', onOutput);
        server.stderr.on('data', onOutput);
        exited.then(() => reject(new Error(`${name} did not start:\n${log}`)), reject);
      });
      return async () => {
        server.kill(stopSignal);
        await exited;
      };
    },
    remove: () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }),
  };
}
