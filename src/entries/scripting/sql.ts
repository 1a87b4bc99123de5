import { withDatabase } from '../../database/database.js';
import { dialectOf } from '../../database/dialects.js';
import { readScript, runScript } from '../../database/script.js';
import { connection, defineEntry, flag, onlyIf, path, required, text } from '../../sdk/index.js';

export default defineEntry({
  type: 'SQL',
  summary: 'Runs an SQL script, committing each statement.',
  differences: ['Bytes of a script file that are not valid UTF-8 fail the entry, unless they are in a comment.'],
  settings: {
    connection: connection('connection'),
    sql: text('sql'),
    file: onlyIf(flag('sqlfromfile'), required(path('sqlfilename'))),
    expandsVariables: flag('useVariableSubstitution'),
    isSingle: flag('sendOneStatement', { about: 'Sends the script without splitting it.' }),
  },
  async run({ settings, variables, result, log, signal }) {
    const { file, isSingle } = settings;
    const written =
      file === undefined ? settings.sql : await readScript(file, (await dialectOf(settings.connection)).syntax);
    // As in Kettle, an entry without SQL passes on the outcome of the one before.
    if (!written && file === undefined) return result.ok;
    const script = settings.expandsVariables ? variables.expand(written) : written;
    await withDatabase(settings.connection, { signal, log }, (database) => runScript(database, script, { isSingle }));
    return true;
  },
});
