import { plural } from '../../tools/reports/table.js';
import { defineCommand } from '../define-command.js';
import { print } from '../print.js';

export default defineCommand({
  usage: 'unpack <export> <folder>',
  summary: 'Turn a repository export into a file repository',
  options: {},
  async run(argv: { export: string; folder: string }) {
    const { unpack } = await import('../../tools/unpack.js');
    print(
      `Wrote ${plural(unpack(argv.export, argv.folder).length, 'file')}. Use them with --repository ${argv.folder}\n`,
    );
    return 0;
  },
});
