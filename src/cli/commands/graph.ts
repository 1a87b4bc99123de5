import { writeLocalFile } from '../../io/local-files.js';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { Workspace } from '../../project/workspace.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print } from '../print.js';

const options = { output: { type: 'string', alias: 'o', describe: 'Write to a file instead of stdout' } } as const;

export default defineCommand({
  usage: 'graph <file>',
  summary: 'Draw a .ktr or .kjb as an SVG',
  options,
  async run({ file, output }: Arguments<typeof options, { file: string }>) {
    const { diagram } = await import('../../formats/diagram.js');
    const svg = `${diagram(new Workspace().load(resolveLocalPath(file))).text}\n`;
    if (output) writeLocalFile(output, svg);
    else print(svg);
    return 0;
  },
});
