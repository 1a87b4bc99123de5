import { describe, expect, test } from 'vitest';
import { checkScript } from '../src/languages/javascript/script.js';
import { encryptPassword } from '../src/project/secrets.js';
import { TypeGuess } from '../src/values/type-guess.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { background, until, waitingJob } from './support/tasks.js';

const one = grid('in', ['s'], [['x']]);
const script = (source) => ({
  name: 'code',
  type: 'ScriptValueMod',
  compatible: false,
  script: source,
  fields: { field: { name: 'out', type: 'String' } },
});

async function outcome(step, rest = {}, options = {}) {
  const { rows, log, ok } = await run(ktr([one, step], rest), options);
  return ok ? rows.code[0].at(-1) : log;
}

describe('Database', () => {
  const connection = { name: 'db', type: 'SQLITE', access: 'Native', database: '${DIR}/test.db' };
  const opening = (owner) => `
    var meta = ${owner}.findDatabase('db');
    var db = new org.pentaho.di.core.database.Database(${owner}, meta);
    db.connect();`;

  test('a script creates a table for a layout and fills it', async () => {
    const source = `${opening('_step_.getTransMeta()')}
      var layout = new org.pentaho.di.core.row.RowMeta(), values = org.pentaho.di.core.row.value;
      layout.addValueMeta(new values.ValueMetaInteger(meta.quoteField('the id'), 9, 0));
      layout.addValueMeta(new values.ValueMetaString('a"b'));
      var table = meta.getQuotedSchemaTableCombination(null, 'my table');
      var before = db.checkTableExists(table);
      var sql = db.getCreateTableStatement(table, layout, null, false, false, false);
      db.execStatement(sql);
      var result = db.execStatements('INSERT INTO ' + table + " VALUES (1, ';'), (2, ''); DELETE FROM " + table + ' WHERE "the id" = 2');
      var after = db.checkTableExists(null, 'my table');
      db.disconnect();
      var kept = fireToDB('db', 'SELECT * FROM ' + table);
      var out = [sql, before, after, result.getNrLinesOutput(), result.getNrLinesDeleted(), kept].join('|');`;
    expect(await outcome(script(source), { connection })).toBe(
      'CREATE TABLE "my table"\n(\n  "the id" INTEGER\n, "a""b" TEXT\n)\n|false|true|2|1|1,;',
    );
  });

  test.each([
    ["db.execStatement('DROP TABLE absent')", 'no such table: absent'],
    ["db.disconnect(); db.execStatement('SELECT 1')", 'The connection "db" is not open.'],
  ])('%s fails the step', async (source, message) => {
    expect(await outcome(script(opening('_step_.getTrans()') + source), { connection })).toContain(message);
  });

  test('a table can have a key', async () => {
    const source = `${opening('_step_.getTrans()')} var out = db.getCreateTableStatement('t', getInputRowMeta(), 'S', true, null, true);
      db.execStatement(out);`;
    expect(await outcome(script(source), { connection })).toContain('PRIMARY KEY (s)');
  });

  test.each([
    ['ORACLE', 'jdbc:oracle:thin:@h:1:d'],
    ['MSSQLNATIVE', 'jdbc:sqlserver://h:1;databaseName=d;integratedSecurity=false'],
    ['GREENPLUM', 'jdbc:postgresql://h:1/d'],
  ])('a connection of type %s has a URL', async (type, url) => {
    const connection = { name: 'db', type, access: 'Native', server: 'h', port: 1, database: 'd' };
    expect(await outcome(script("var out = _step_.getTrans().findDatabase('db').getURL()"), { connection })).toBe(url);
  });

  test('a job entry can use one, and need not close it', async () => {
    const source = `${opening('parent_job')} db.execStatement('CREATE TABLE t (n INT)'); db.checkTableExists('t')`;
    const { ok, log } = await run(kjb([{ name: 'js', type: 'EVAL', script: source }], { connection }));
    expect(ok, log).toBe(true);
  });

  test('a Java class catches its errors', async () => {
    const class_source = `import org.pentaho.di.core.database.*;
      public boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException {
        if (getRow() == null) return false;
        Database db = new Database(this, getTransMeta().findDatabase("db"));
        db.connect();
        try { db.execStatement("DROP TABLE absent"); }
        catch (KettleDatabaseException e) { putRow(data.outputRowMeta, new Object[] { "caught" }); }
        return true;
      }`;
    const definitions = { definition: { class_type: 'TRANSFORM_CLASS', class_name: 'Processor', class_source } };
    const fields = { field: { field_name: 'out', field_type: 'String' } };
    const step = { name: 'code', type: 'UserDefinedJavaClass', definitions, fields };
    expect(await outcome(step, { connection })).toBe('caught');
  });

  test('what it lacks is refused before the run', () => {
    expect(() => checkScript(`${opening('parent_job')} db.lockTables('t')`)).toThrow('Database.lockTables');
  });
});

describe('StringEvaluator', () => {
  test.each([
    [['1', null, '-20'], { type: 'Integer', mask: '#', length: 15, precision: 0 }],
    [['1.5', '20.25'], { type: 'Number', mask: '#.#', decimal: '.', length: 5, precision: 2 }],
    [['1.234,5', '7,25'], { type: 'Number', decimal: ',', grouping: '.' }],
    [['$1,200.00', '($3.50)'], { type: 'Number', currency: '$', precision: 2 }],
    [['20240229'], { type: 'Date', mask: 'yyyyMMdd' }],
    [['20240229', '20230229'], { type: 'Integer' }],
    [['1/2/2024'], { type: 'Date', mask: 'MM/dd/yyyy' }],
    [['1/2/2024', '13/2/2024'], { type: 'Date', mask: 'dd/MM/yyyy' }],
    [['2024-01-02 03:04:05.678'], { type: 'Date', mask: 'yyyy-MM-dd HH:mm:ss.SSS' }],
    [['Y', ' false', ''], { type: 'Boolean' }],
    [['12', '555-0100'], { type: 'String', length: 8 }],
  ])('%j is %j', (texts, expected) => {
    const guess = new TypeGuess(true);
    for (const text of texts) guess.add(text);
    expect(guess.best()).toMatchObject(expected);
  });

  test('advises a script', async () => {
    const source = `var evaluator = new org.pentaho.di.core.util.StringEvaluator(true);
      evaluator.evaluateString('3.25');
      evaluator.evaluateString(null);
      var meta = evaluator.getAdvicedResult().getConversionMeta();
      var out = [meta.getTypeDesc(), meta.getConversionMask(), meta.getPrecision(), evaluator.getCount()].join()`;
    expect(await outcome(script(source))).toBe('Number,#.#,2,2');
  });
});

test('a script asks a slave server what it is running', async () => {
  const env = { SAMOVAR_USER: 'ops', SAMOVAR_PASSWORD: 'correct horse' };
  const { output } = background(scratch({ 'wait.kjb': waitingJob }), ['serve', '--port', '0'], env);
  const [url, PORT] = await until(() => /http:\/\/127\.0\.0\.1:(\d+)/.exec(output.stdout));
  const get = async (route) =>
    (
      await fetch(`${url}/kettle/${route}`, { headers: { authorization: `Basic ${btoa('ops:correct horse')}` } })
    ).text();
  await get('executeJob/?job=wait.kjb');
  await until(async () => (await get('status/?xml=Y')).includes('Running'));

  const server = { hostname: '127.0.0.1', port: '${PORT}', username: 'ops' };
  const slaveserver = [
    { name: 'Worker', ...server, password: encryptPassword('correct horse') },
    { name: 'locked', ...server, password: 'not this one' },
  ];
  const source = `var meta = _step_.getTransMeta(), status = meta.findSlaveServer('worker').getStatus();
    var seen = [status.getStatusDescription(), status.getTransStatusList().size(), meta.findSlaveServer('other') == null];
    for (var job in Iterator(status.getJobStatusList())) seen.push(job.getJobName(), job.isRunning(), job.isFinished());
    try { meta.findSlaveServer('locked').getStatus(); } catch (e) { seen.push(/status 401/.test(e)); }
    var out = seen.join();`;
  const options = { properties: { PORT } };
  expect(await outcome(script(source), { info: { slaveservers: { slaveserver } } }, options)).toMatch(
    /^Online,0,true,\w+,true,false,true$/,
  );
}, 60_000);

test.each([
  ['var out = ""; for (var pair in Iterator({ a: 1, b: 2 })) out += pair + ";"', 'a,1;b,2;'],
  ['var out = java.lang.Long.toString(new Date(1500))', '1500'],
])('as in Rhino, %s', async (source, expected) => {
  expect(await outcome(script(source))).toBe(expected);
});
