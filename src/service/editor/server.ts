import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { timingSafeEqual } from 'hono/utils/buffer';
import { z } from 'zod';
import { realLocalPath } from '../../io/local-files.js';
import { maskSecrets } from '../../project/secrets.js';
import type { ProjectOptions } from '../../tools/run/project.js';
import { messageOf } from '../../values/errors.js';
import { OutsideRootError } from '../processes/root.js';
import { listen } from '../web/listen.js';
import { assets, page, pageHeaders } from '../web/web-app.js';
import { api, type Editor } from './api.js';
import { EditorRuns } from './editor-runs.js';
import { Folder } from './folder.js';
import { ConflictError } from './open-file.js';
import { Previewer } from './previewer.js';
import { requests } from './requests.js';

const MAX_BODY_BYTES = 32 << 20;

export interface EditorOptions {
  folder: string;
  /** The file that the first link opens. */
  file?: string;
  port: number;
  project: ProjectOptions;
  /** Gets a link that lets one browser in. When it has been used, this gets the next. */
  onLink: (link: string) => void;
  signal: AbortSignal;
}

const newSecret = (): string => randomBytes(24).toString('base64url');

/** Serves the editor on loopback, until the signal is aborted. */
export async function serveEditor(options: EditorOptions): Promise<void> {
  const folder = new Folder(realLocalPath(options.folder), options.project);
  const editor = { folder, previewer: new Previewer(), runs: new EditorRuns() };
  const query = options.file ? `?${new URLSearchParams({ file: options.file }).toString()}` : '';
  let token = '';
  const offerLink = (): void => {
    token = newSecret();
    options.onLink(`${address}${query}#${token}`);
  };
  const admits = async (given: string): Promise<boolean> => {
    const offered = token;
    const isRight = (await timingSafeEqual(offered, given)) && offered === token;
    if (isRight) offerLink();
    return isRight;
  };

  const [server, address] = await listen(application(editor, admits), '127.0.0.1', options.port);
  offerLink();
  await once(options.signal, 'abort');
  server.close();
  server.closeAllConnections();
  editor.previewer.close();
  await editor.runs.close();
}

/** The page trades its token for a key that it sends in a header. A cookie would also go to other ports of this machine. */
function application(editor: Editor, admits: (token: string) => Promise<boolean>): Hono {
  const key = newSecret();
  return new Hono()
    .use(pageHeaders)
    .get('/', page('editor'))
    .get('/assets/*', assets)
    .use(bodyLimit({ maxSize: MAX_BODY_BYTES }))
    .post('/login', async (context) => {
      const { token } = requests.login.parse(await context.req.json());
      if (!(await admits(token))) throw new HTTPException(401);
      return context.json(key);
    })
    .use(bearerAuth({ token: key }))
    .route('/api', api(editor))
    .onError((error, context) => {
      const status = httpStatusOf(error);
      if (status === 401) return context.text('Open the latest link that samovar edit has printed.', status);
      if (status === 413) return context.text(`The edit is over ${MAX_BODY_BYTES >> 20} MB.`, status);
      return context.text(
        maskSecrets(error instanceof z.ZodError ? error.issues[0].message : messageOf(error)),
        status,
      );
    });
}

function httpStatusOf(error: unknown): HTTPException['status'] {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof OutsideRootError) return 403;
  return error instanceof ConflictError ? 409 : 422;
}
