import path from 'node:path';
import { localStats } from '../../io/local-files.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print } from '../print.js';
import { stopOnSignals } from '../process.js';
import { projectOf, projectOptions } from '../project-options.js';

const options = {
  port: { type: 'number', default: 0, defaultDescription: 'a free one', describe: 'The port to listen on' },
  open: { type: 'boolean', default: true, describe: 'Open the browser; --no-open only prints the link' },
  ...projectOptions,
} as const;

async function openBrowser(link: string): Promise<void> {
  const { default: open } = await import('open');
  // Without a browser, the printed link serves.
  await open(link).catch(() => undefined);
}

export default defineCommand({
  usage: 'edit [path]',
  summary: "Edit a folder's transformations and jobs in the browser",
  options,
  async run(argv: Arguments<typeof options, { path?: string }>) {
    const target = path.resolve(argv.path ?? '.');
    const stats = localStats(target);
    if (!stats) throw new Error(`There is no file or folder ${argv.path}.`);
    const folder = stats.isFolder ? target : path.dirname(target);
    const { serveEditor } = await import('../../service/editor/server.js');
    let isFirst = true;
    await serveEditor({
      folder,
      file: stats.isFolder ? undefined : path.basename(target),
      port: argv.port,
      project: projectOf(argv),
      signal: stopOnSignals({ isService: true }),
      onLink(link) {
        print(isFirst ? `Editing ${folder}. This link works once:\n${link}\n` : `For another browser:\n${link}\n`);
        if (isFirst && argv.open) void openBrowser(link);
        isFirst = false;
      },
    });
    return 0;
  },
});
