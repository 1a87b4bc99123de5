import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { maskSecrets } from '../../project/secrets.js';
import type { Log } from '../../sdk/log.js';
import { messageOf } from '../../values/errors.js';
import { History } from '../history/history.js';
import type { Login } from '../processes/logins.js';
import { OutsideRootError } from '../processes/root.js';
import type { TaskFile } from '../tasks/task-file.js';
import { listen } from '../web/listen.js';
import { assets, page, pageHeaders } from '../web/web-app.js';
import { api } from './api/api.js';
import { wholeLog } from './api/logs.js';
import { refuse } from './api/requests.js';
import type { Service } from './api/service.js';
import { Backfills } from './backfills.js';
import { carte, webResult } from './carte.js';
import { loggedIn, ownPagesOnly } from './guards.js';
import { metricsOf } from './metrics.js';
import { Reloader } from './reloader.js';
import { BusyError, Runner } from './runner.js';
import { Scheduler } from './scheduler.js';

const MAX_BODY_BYTES = 64 * 1024;
/** The paths at which the operations page has a view. */
const VIEWS = ['/', '/task', '/runs', '/runs/:id', '/files'];

export interface ServerOptions {
  host: string;
  port: number;
  logins: readonly Login[];
  concurrency: number;
  log: Log;
  /** Stops the server, and its runs with it. */
  signal: AbortSignal;
}

/** Serves a folder and runs its tasks on their schedules, until the signal is aborted. */
export async function serve(readTaskFile: () => TaskFile, options: ServerOptions): Promise<void> {
  const { log } = options;
  const taskFile = readTaskFile();
  const history = await History.open(taskFile.common.history);
  const runner = new Runner(taskFile, history, options.concurrency, log);
  const scheduler = new Scheduler(runner, log);
  const backfills = new Backfills(runner, log);
  const service = { runner, scheduler, backfills, reloader: new Reloader(readTaskFile, taskFile, scheduler), log };
  const [server, url] = await listen(application(service, options.logins), options.host, options.port);
  log.minimal(`Serving ${taskFile.folder} at ${url}`);
  await scheduler.run(options.signal);
  server.close();
  const by = "the server's shutdown";
  await Promise.all([backfills.close(by), runner.close(by), scheduler.close()]);
  await history.close();
}

function application(service: Service, logins: readonly Login[]): Hono {
  const { runner, scheduler, log } = service;
  const metrics = metricsOf(runner, scheduler);
  return new Hono({ strict: false })
    .use(pageHeaders, async (context, next) => {
      await next();
      if (!context.req.path.startsWith('/assets/')) context.header('cache-control', 'no-store');
    })
    .get('/health', (context) => (scheduler.problem ? context.text('unavailable', 503) : context.text('ok')))
    .use(ownPagesOnly, loggedIn(logins))
    .use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: () => refuse(413, 'The request is too large.') }))
    .get('/metrics', async (context) =>
      context.body(await metrics.metrics(), 200, { 'content-type': metrics.contentType }),
    )
    .route('/kettle', carte(runner))
    .route('/api', api(service))
    .get('/runs/:id/log', (context) => wholeLog(context, runner, context.req.param('id')))
    .get('/assets/*', assets)
    .on('GET', VIEWS, page('operations'))
    .notFound(() => refuse(404, 'There is no such page.'))
    .onError((error, context) => {
      const status = httpStatusOf(error);
      const message = maskSecrets(messageOf(error));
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
