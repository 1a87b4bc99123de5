import { describe, expect, test } from 'vitest';
import { check } from '../src/index.js';
import { grid, ktr, scratch } from './support/files.js';
import { command, run } from './support/run.js';

describe('what settings foretell', () => {
  const mapping = { stream_name: 'id', field_name: 'id' };
  const fileWith = (type, step) =>
    ktr([grid('in', ['id'], [['1']]), { name: 'step', connection: 'db', table: 't', ...step }], {
      connection: { name: 'db', type, server: '127.0.0.1', database: 'app' },
    });

  test.each([
    ['ORACLE', { type: 'TableOutput', return_keys: true, return_field: 'key' }, 'generated key from Oracle'],
    ['MYSQL', { type: 'PGBulkLoader', mapping }, 'not to PostgreSQL'],
    ['POSTGRESQL', { type: 'MySQLBulkLoader', mapping }, 'not to MySQL'],
    ['POSTGRESQL', { type: 'MySQLChangeInput', capture_name: 'a', position_connection: 'db' }, 'not to MySQL'],
    ['SQLITE', { type: 'DBProc', procedure: 'p' }, 'no procedures'],
  ])('check sees that %s cannot do %j', async (type, step, message) => {
    const { files } = await check(scratch({ 'main.ktr': fileWith(type, step) }));
    expect(JSON.stringify(files[0].findings)).toContain(message);
  });

  test.each([
    { KETTLE_COMPATIBILITY_USE_JDBC_METADATA: 'true' },
    { KETTLE_RETURN_ESCAPED_URI_STRINGS: 'Y' },
    { KETTLE_XML_EMPTY_TAG_YIELDS_EMPTY_VALUE: 'Y', KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL: 'Y' },
  ])('%j is refused by name', async (properties) => {
    const source = fileWith('SQLITE', { type: 'TableExists', tablenamefield: 'id', resultfieldname: 'is' });
    const settings = Object.entries(properties).map((pair) => pair.join('='));
    const cwd = scratch({ 'main.ktr': source, '.kettle/kettle.properties': settings.join('\n') });
    const { code, stdout, stderr } = await command('samovar', ['run', 'main.ktr'], { cwd, env: { KETTLE_HOME: cwd } });
    expect(code).not.toBe(0);
    expect(stdout + stderr).toMatch(new RegExp(`${settings[0]}.* is not supported`));
  });
});

test("JSON input's legacy mode reads $[41] as a character's code", async () => {
  const fields = { field: { name: 'value', path: '$.$[41]', type: 'String' } };
  const step = { name: 'read', type: 'JsonInput', IsInFields: true, valueField: 'json', fields };
  const properties = { KETTLE_COMPATIBILITY_JSON_INPUT_LEGACY_MODE: 'Y' };
  const { rows } = await run(ktr([grid('in', ['json'], [['{"A": "a"}']]), step]), { properties });
  expect(rows.read[0][1]).toBe('a');
});
