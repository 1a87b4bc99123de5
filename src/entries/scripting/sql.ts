import { withDatabase } from '../../database/database.js';
import { dialectOf } from '../../database/dialects.js';
import { readScript, runScript } from '../../database/script.js';
import {
  connection,
  defineEntry,
  flag,
  onlyIf,
  path,
  readsFile,
  required,
  runsSql,
  text,
  usedIf,
} from '../../sdk/index.js';

const spelling = ['T', 'F'] as const;

export default defineEntry({
  type: 'SQL',
  name: 'SQL',
  summary: 'Runs an SQL script, committing each statement.',
  differences: ['Bytes of a script file that are not valid UTF-8 fail the entry, unless they are in a comment.'],
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    sql: usedIf(
      ({ file }: { file?: unknown }) => file === undefined,
      text('sql', { label: 'SQL Script', language: 'sql' }),
    ),
    file: onlyIf(
      flag('sqlfromfile', { label: 'SQL from file', spelling }),
      required(path('sqlfilename', { label: 'SQL filename' })),
    ),
    expandsVariables: flag('useVariableSubstitution', { label: 'Use variable substitution', spelling }),
    isSingle: flag('sendOneStatement', { label: 'Send SQL as single statement', spelling }),
  },
  effects: ({ connection, sql, file, expandsVariables }, variables) =>
    file === undefined
      ? [runsSql('write', connection, { sql: expandsVariables ? variables.expand(sql) : sql })]
      : [readsFile(file), runsSql('write', connection)],
  async run({ settings, variables, result, files, log, signal, job }) {
    const { file, isSingle } = settings;
    const written =
      file === undefined ? settings.sql : await readScript(files, file, (await dialectOf(settings.connection)).syntax);
    // As in Kettle, an entry without SQL passes on the outcome of the one before.
    if (!written && file === undefined) return result.ok;
    const script = settings.expandsVariables ? variables.expand(written) : written;
    await withDatabase(settings.connection, { signal, log, run: job }, (database) =>
      runScript(database, script, { isSingle }),
    );
    return true;
  },
});
