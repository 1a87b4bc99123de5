import { expect, test } from 'vitest';
import { readSettings } from '../src/document/settings.js';
import { parseXml } from '../src/io/text/xml-file.js';
import { Variables } from '../src/project/variables.js';
import { createRuntime } from '../src/tools/run/launch.js';
import { xml } from './support/files.js';

/** What an entry declares, as `action kind name`. A name that only the run can know is `?`. */
async function effectsOf(type: string, tags: object) {
  const node = parseXml(Buffer.from(xml({ entry: tags })), 'entry');
  const definition = await createRuntime().entries.of({ type, name: 'entry', xml: node });
  const variables = new Variables();
  const settings = readSettings(definition.settings, node, { variables });
  return definition.effects(settings, variables).map(({ action, kind, name }) => `${action} ${kind} ${name ?? '?'}`);
}

const line = { fields: { field: { source_filefolder: 'in', destination_filefolder: 'out' } } };
const server = { servername: 'host', targetdirectory: 'out', ftpdirectory: '/in' };

test.each([
  ['COPY_FILES', line, ['read file in', 'write file out']],
  ['COPY_FILES', { ...line, remove_source_files: true }, ['read file in', 'write file in', 'write file out']],
  ['MOVE_FILES', { ...line, simulate: true }, ['read file in', 'write file out']],
  ['DELETE_FILES', { arg_from_previous: true, fields: { field: { name: 'stale' } } }, ['write file ?']],
  [
    'UNZIP',
    { zipfilename: 'a.zip', targetdirectory: 'out', afterunzip: 2, movetodirectory: 'done' },
    ['read file a.zip', 'write file a.zip', 'write file done', 'write file out'],
  ],
  ['ZIP_FILE', { sourcedirectory: 'in', zipfilename: 'a.zip', adddate: true }, ['read file in', 'write file ?']],
  ['FTP', server, ['read url ftp://host/in', 'write file out']],
  ['FTP', { ...server, remove: true }, ['write url ftp://host/in', 'write file out']],
  ['HTTP', { url: 'http://host/', targetfilename: 'out' }, ['read url http://host/', 'write file out']],
  [
    'HTTP',
    { url: 'http://host/', targetfilename: 'out', uploadfilename: 'in' },
    ['write url http://host/', 'read file in', 'write file out'],
  ],
  [
    'SHELL',
    { filename: 'a.sh', set_logfile: true, logfile: 'run', logext: 'log' },
    ['read file a.sh', 'write program a.sh', 'write file run.log'],
  ],
])('%s with %j declares what it uses', async (type, tags, expected) => {
  expect(await effectsOf(type, tags)).toEqual(expected);
});
