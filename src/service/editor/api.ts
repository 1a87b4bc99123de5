import { Hono, type Context, type Handler } from 'hono';
import type { z } from 'zod';
import { analyse, RecentChildren } from '../../tools/edit/analysis.js';
import { changesSince, tableStatements } from '../../tools/edit/reviews.js';
import type { Edited } from '../../tools/edit/edited.js';
import { withDatabases } from '../../tools/edit/fields.js';
import { formOf, xmlOf } from '../../tools/edit/forms/form.js';
import { optionsFor, testConnection } from '../../tools/edit/forms/offers.js';
import { paletteOf } from '../../tools/edit/palette.js';
import type { Analysis, EditReply, Trial } from '../../tools/edit/protocol.js';
import type { EditorRuns } from './editor-runs.js';
import type { Folder } from './folder.js';
import type { OpenFile } from './open-file.js';
import type { Previewer } from './previewer.js';
import { requests } from './requests.js';

export interface Editor {
  folder: Folder;
  previewer: Previewer;
  runs: EditorRuns;
}

/** Only /connection, /preview, /test, /sql, /run and "Get fields" run or connect to anything, and so does `mayConnect`. */
export function api({ folder, previewer, runs }: Editor): Hono {
  const recent = new RecentChildren();

  /** Answers a request about one file of the folder. */
  function about<Request extends Trial>(
    shape: z.ZodType<Request>,
    answer: (file: OpenFile, request: Request, context: Context) => unknown,
  ): Handler {
    return async (context) => {
      const request = shape.parse(await context.req.json());
      return context.json((await answer(folder.open(request.path), request, context)) ?? null);
    };
  }

  async function analysisOf(file: OpenFile, { parameters, mayConnect }: Trial): Promise<Analysis> {
    const work = (edited: Edited): Promise<Analysis> => analyse(edited, recent);
    const analysis = await folder.read(
      file,
      (edited) => (mayConnect ? withDatabases(edited, work) : work(edited)),
      parameters,
    );
    const children = Object.entries(analysis.children).flatMap(([id, child]) => {
      const name = folder.nameOf(child);
      return name ? [[id, name] as const] : [];
    });
    return { ...analysis, children: Object.fromEntries(children) };
  }

  return new Hono()
    .get('/folder', (context) => context.json(folder.view()))
    .post('/new', async (context) => {
      folder.create(requests.file.parse(await context.req.json()).path);
      return context.json(null);
    })
    .post(
      '/file',
      about(requests.file, (file) => folder.viewOf(file)),
    )
    .post(
      '/edit',
      about(requests.edit, async (file, { version, edit, parameters }): Promise<EditReply> => {
        const outcome = await folder.edit(file, version, edit, parameters);
        return { ...outcome, file: await folder.viewOf(file) };
      }),
    )
    .post(
      '/palette',
      about(requests.file, (file) => folder.read(file, paletteOf)),
    )
    .post('/analysis', about(requests.file, analysisOf))
    .post(
      '/form',
      about(requests.part, (file, { part }) =>
        folder.read(file, (edited) => formOf(edited, part, folder.desk.secrets)),
      ),
    )
    .post(
      '/xml',
      about(requests.part, (file, { part }) => folder.read(file, (edited) => xmlOf(edited, part, folder.desk.secrets))),
    )
    .post(
      '/options',
      about(requests.offer, (file, { part, offer, parameters, mayConnect }) =>
        folder.read(file, (edited) => optionsFor(edited, part, offer, folder.root, mayConnect), parameters),
      ),
    )
    .post(
      '/connection',
      about(requests.part, (file, { part, parameters }) =>
        folder.read(file, (edited) => testConnection(edited, part), parameters),
      ),
    )
    .post(
      '/diff',
      about(requests.diff, (file, { against }) =>
        changesSince(against, file.path, file.bytes, folder.optionsFor(file)),
      ),
    )
    .post(
      '/sql',
      about(requests.file, (file, { parameters }) => tableStatements(file.path, folder.optionsFor(file, parameters))),
    )
    .post(
      '/preview',
      about(requests.preview, (file, { part, limit, parameters }, { req }) =>
        previewer.ask(
          { work: 'preview', file: file.path, part, limit, options: folder.optionsFor(file, parameters) },
          req.raw.signal,
        ),
      ),
    )
    .post(
      '/test',
      about(requests.preview, (file, { part, limit, parameters }, { req }) => {
        if (file.isUnsaved) throw new Error('Save the file first, since a test runs what is on disk.');
        const options = { ...folder.optionsFor(file, parameters), unsaved: {} };
        return previewer.ask({ work: 'test', file: file.path, part, limit, options }, req.raw.signal);
      }),
    )
    .post(
      '/run',
      about(requests.run, (file, { parameters, level }) =>
        runs.start(file.path, folder.optionsFor(file, parameters), level),
      ),
    )
    .post(
      '/progress',
      about(requests.file, (file) => runs.viewOf(file.path)),
    )
    .post(
      '/stop',
      about(requests.file, (file) => runs.stop(file.path)),
    );
}
