import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { Hono } from 'hono';
import { basicAuth } from 'hono/basic-auth';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { maskSecrets } from '../../project/secrets.js';
import type { Log } from '../../sdk/log.js';
import { messageOf } from '../../values/errors.js';
import { History } from '../history/history.js';
import { OutsideRootError, underRoot } from '../processes/root.js';
import type { TaskFile } from '../tasks/task-file.js';
import { carte, webResult } from './carte.js';
import { ownPagesOnly } from './guards.js';
import { metricsOf } from './metrics.js';
import { pagePolicy } from './page-frame.js';
import { pages } from './pages.js';
import { BusyError, Runner } from './runner.js';
import { Scheduler } from './scheduler.js';

const MAX_BODY_BYTES = 64 * 1024;

export interface ServerOptions {
  host: string;
  port: number;
  login: { username: string; password: string };
  concurrency: number;
  log: Log;
  /** Stops the server, and its runs with it. */
  signal: AbortSignal;
}

/** Serves a folder and runs its tasks on their schedules, until the signal is aborted. */
export async function serve(taskFile: TaskFile, options: ServerOptions): Promise<void> {
  const { host, log, signal } = options;
  for (const { file } of taskFile.tasks.values()) underRoot(taskFile.folder, file);
  const history = await History.open(taskFile.common.history);
  const runner = new Runner(taskFile, history, options.concurrency, log);
  const scheduler = new Scheduler(runner, log);
  const server = createAdaptorServer({ fetch: application(runner, scheduler, options).fetch }) as Server;
  await once(server.listen(options.port, host), 'listening');
  const { port } = server.address() as AddressInfo;
  log.minimal(`Serving ${taskFile.folder} at http://${host.includes(':') ? `[${host}]` : host}:${port}/`);
  await scheduler.run(signal);
  server.close();
  await runner.close();
  await history.close();
}

function application(runner: Runner, scheduler: Scheduler, { login, log }: ServerOptions): Hono {
  const metrics = metricsOf(runner, scheduler);
  const tooLarge = (): never => {
    throw new HTTPException(413, { message: 'The request is too large.' });
  };
  return new Hono({ strict: false })
    .use(secureHeaders({ referrerPolicy: 'same-origin', strictTransportSecurity: false }))
    .use(async (context, next) => {
      context.header('content-security-policy', pagePolicy);
      context.header('cache-control', 'no-store');
      await next();
    })
    .use(ownPagesOnly, basicAuth({ ...login, realm: 'samovar' }))
    .use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: tooLarge }))
    .get('/health', (context) => context.text(maskSecrets(scheduler.problem ?? 'ok'), scheduler.problem ? 503 : 200))
    .get('/metrics', async (context) =>
      context.body(await metrics.metrics(), 200, { 'content-type': metrics.contentType }),
    )
    .route('/kettle', carte(runner))
    .route('/', pages(runner, scheduler))
    .notFound(() => {
      throw new HTTPException(404, { message: 'There is no such page.' });
    })
    .onError((error, context) => {
      const status = httpStatusOf(error);
      const message = status === 401 ? 'The user or password is wrong.' : maskSecrets(messageOf(error));
      if (status === 401) context.header('www-authenticate', 'Basic realm="samovar", charset="UTF-8"');
      if (status === 500) log.error(message);
      return context.req.path.startsWith('/kettle')
        ? webResult(context, status, message)
        : context.text(message, status);
    });
}

function httpStatusOf(error: unknown): HTTPException['status'] {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof OutsideRootError) return 403;
  return error instanceof BusyError ? 503 : 500;
}
