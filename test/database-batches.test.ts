import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { databaseKinds, useDatabases } from './support/databases.js';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 10);
const SEED = Number(process.env.PROPERTY_SEED ?? 1);

const sometimes = (rare, usual, weight = 12) => fc.oneof({ arbitrary: rare, weight: 1 }, { arbitrary: usual, weight });
const numbered = (max, spell = String) => fc.integer({ min: 1, max }).map(spell);

/** Kinds of key: a column, the stream's type, and values among which some are equal only to the server. */
const keyKinds = {
  integer: { column: 'bigint', type: 'Integer', odd: ['9007199254740993', '-1'], usual: String },
  text: {
    column: 'varchar(6)',
    type: 'String',
    odd: ['a', 'A', 'a ', 'á', "'\\", 'toolongkey'],
    usual: (n) => `k${n}`,
  },
  caseless: { column: 'CASELESS', type: 'String', odd: ['K1', 'K2', 'K3', 'K4'], usual: (n) => `k${n}` },
  decimal: { column: 'decimal(8,1)', type: 'BigNumber', odd: ['1.04', '1.0', '2.00'], usual: String },
  date: {
    column: 'date',
    type: 'Date:yyyy-MM-dd HH',
    odd: ['2001-01-01 12', '2002-01-01 00'],
    usual: (n) => `${2000 + n}-01-01 00`,
  },
};

/** Rows of key, second key, text, amount, time, unique number and operation. Faulty ones break a constraint. */
function streams(keyKind, keyCount, hasFaults) {
  const { odd, usual } = keyKinds[keyKind];
  const texts = fc.constantFrom('x', 'X', 'x ', 'a\tb\n', '\\N', '"{,}"', "it's", '中😀', 'NULL');
  const row = fc.tuple(
    sometimes(fc.constantFrom(null, ...odd), numbered(keyCount, usual)),
    sometimes(fc.constant(null), numbered(2)),
    sometimes(fc.constantFrom(...(hasFaults ? [null, 'far too long a text'] : ['y'])), texts, 30),
    fc.constantFrom('1.5', '1.504', '-0.005', '55487400', null),
    fc.constantFrom('2024-01-01 10:00:00.000', '2024-03-01 10:00:00.250', '2024-06-01 00:00:00.000'),
    hasFaults ? sometimes(numbered(6), fc.constant(null), 4) : fc.constant(null),
    fc.constantFrom('new', 'changed', 'changed', 'deleted', 'identical'),
  );
  return fc.array(row, { minLength: 2, maxLength: 150, size: 'max' });
}

const scenarios = fc
  .record({
    keyKind: fc.constantFrom('integer', ...Object.keys(keyKinds)),
    keyCount: fc.constantFrom(5, 60, 900),
    hasFaults: fc.boolean(),
  })
  .chain(({ keyKind, keyCount, hasFaults }) =>
    fc.record({
      keyKind: fc.constant(keyKind),
      stored: streams(keyKind, keyCount, false),
      rows: streams(keyKind, keyCount, hasFaults),
      operator: fc.constantFrom('=', '=', '=', '= ~NULL'),
      second: fc.constantFrom('', '', '=', '>='),
      hasUniqueKey: fc.boolean(),
      hasOtherUnique: fc.boolean(),
      hasCounter: fc.boolean(),
      hasErrorHop: fc.boolean(),
      trigger: sometimes(fc.constantFrom('meddles', 'setsKey', 'audits', 'audits'), fc.constant(''), 1),
      isOneTransaction: sometimes(fc.constant(true), fc.constant(false), 5),
      option: fc.boolean(),
      commit: fc.constantFrom(0, 1, 3, 20, 1000),
      batchRows: fc.constantFrom(9, 60, 10_000),
      urlOptions: fc.constantFrom(
        '',
        '',
        '?allowLoadLocalInfile=false',
        "?sessionVariables=sql_mode='NO_BACKSLASH_ESCAPES,ANSI_QUOTES'",
        "?sessionVariables=sql_mode=''&jdbcCompliantTruncation=false",
      ),
    }),
  );

const columns = ['k', 'k2', 's', 'd', 'ts', 'u'];

function keyed({ operator, second }, more = {}, names = columns) {
  const key = [{ name: 'k', field: 'k', condition: operator }];
  if (second) key.push({ name: 'k2', field: 'k2', condition: second });
  return { table: 't', key, value: names.map((name) => ({ name, rename: name, update: name !== 'k' })), ...more };
}

/** Only Update and Insert/Update can compare nulls. */
const byEquality = (scenario) => ({ ...scenario, operator: '=' });

const technicalKey = ({ hasCounter }) => ({
  name: 'id',
  version: 'v',
  creation_method: hasCounter ? 'autoinc' : 'tablemax',
});
const pairs = (...names) => names.map((name) => ({ name, lookup: name }));

const steps = {
  TableOutput: ({ option }) => ({
    table: 't',
    ignore_errors: option,
    specify_fields: true,
    fields: { field: columns.map((name) => ({ column_name: name, stream_name: name })) },
  }),
  InsertUpdate: (scenario) => ({ lookup: keyed(scenario) }),
  Update: (scenario) => ({
    lookup: keyed(scenario, {}, columns.slice(1)),
    skip_lookup: scenario.option,
    error_ignored: scenario.hasCounter,
    ignore_flag_field: 'found',
  }),
  Delete: (scenario) => ({ lookup: keyed(byEquality(scenario)) }),
  SynchronizeAfterMerge: (scenario) => ({
    lookup: keyed(byEquality(scenario)),
    perform_lookup: scenario.option,
    operation_order_field: 'operation',
    ...{ order_insert: 'new', order_update: 'changed', order_delete: 'deleted' },
  }),
  DBLookup: (scenario) => ({
    lookup: keyed(byEquality(scenario), { orderby: 'v DESC', fail_on_multiple: scenario.hasCounter }),
    cache: scenario.option,
    cache_size: 4,
  }),
  CombinationLookup: (scenario) => ({
    table: 't',
    cache_size: scenario.option ? 4 : -1,
    fields: { key: pairs('k', 's'), return: technicalKey(scenario) },
  }),
  DimensionLookup: (scenario) => ({
    table: 't',
    update: true,
    cache_size: scenario.option ? 0 : -1,
    fields: {
      key: pairs('k'),
      date: { name: 'ts', from: 'since', to: 'until' },
      field: ['Insert', 'Update', 'Punch through'].map((update, i) => ({
        name: columns[i + 1],
        lookup: columns[i + 1],
        update,
      })),
      return: technicalKey(scenario),
    },
  }),
};

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const time = isPostgres ? 'timestamp(3)' : 'datetime(3)';

  const triggerSql = (when, code, name = when.replaceAll(' ', '_')) =>
    isPostgres
      ? `CREATE OR REPLACE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${code.replace(/^SET /, '')}; RETURN NEW; END $$;
        CREATE TRIGGER ${name} ${when} ON t FOR EACH ROW EXECUTE FUNCTION ${name}()`
      : `CREATE TRIGGER ${name} ${when} ON t FOR EACH ROW ${code}`;
  const audit = (what, row) =>
    triggerSql(`AFTER ${what}`, `INSERT INTO audit (what, s, k2) VALUES ('${what}', ${row}.s, ${row}.k2)`);
  const setsKey = triggerSql('BEFORE INSERT', 'SET NEW.k2 = 1');
  const triggers = {
    // MySQL does not let a trigger write its own table.
    meddles: isPostgres ? triggerSql('AFTER INSERT', 'UPDATE t SET d = 7 WHERE k2 = 2 AND d <> 7') : setsKey,
    setsKey,
    audits: [
      triggerSql('BEFORE UPDATE', 'SET NEW.d = COALESCE(OLD.d, 0) + 1'),
      ...[audit('INSERT', 'NEW'), audit('UPDATE', 'NEW'), audit('DELETE', 'OLD')],
    ].join('; '),
  };

  function tableSql(type, { keyKind, hasUniqueKey, hasOtherUnique, hasCounter }) {
    const key = keyKinds[keyKind].column.replace('CASELESS', isPostgres ? 'citext' : 'varchar(6) CHARACTER SET latin1');
    const id = hasCounter ? (isPostgres ? 'serial PRIMARY KEY' : 'int AUTO_INCREMENT PRIMARY KEY') : 'int';
    const isDimension = type === 'DimensionLookup';
    return `DROP TABLE IF EXISTS t, audit;
      CREATE TABLE audit (n ${isPostgres ? 'serial' : 'int AUTO_INCREMENT PRIMARY KEY'}, what varchar(9), s varchar(10), k2 int);
      CREATE TABLE t (id ${id}, v int, since ${time}, until ${time}, k ${key}, k2 int,
        s varchar(10) ${isDimension ? '' : 'NOT NULL'}, d decimal(12,2), ts ${time}, u int ${hasOtherUnique ? 'UNIQUE' : ''});
      CREATE ${hasUniqueKey && !isDimension ? 'UNIQUE' : ''} INDEX by_key ON t (k${isDimension ? ', id' : ''})`;
  }

  async function outcome(db, type, scenario, batchRows, watch = true) {
    const fields = [
      `k:${keyKinds[scenario.keyKind].type}`,
      'k2:Integer',
      's',
      'd:Number',
      'ts:Date:yyyy-MM-dd HH:mm:ss.SSS',
      'u:Integer',
      'operation',
    ];
    const step = { name: 'step', type, connection: 'db', commit: scenario.commit, ...steps[type](scenario) };
    const isCaseless = isPostgres && scenario.keyKind === 'caseless';
    // Of versions that overlap, PostgreSQL would otherwise give whichever it has stored first.
    const scans = type === 'DimensionLookup' ? ' -c enable_seqscan=off -c enable_bitmapscan=off -c jit=off' : '';
    // A statement that is run often gets a generic plan, as Kettle's do, and that finds a text too long only later.
    const options = `options=-c plan_cache_mode=force_custom_plan${scans}`;
    const connections = {
      db: db.url + (isPostgres ? `?${isCaseless ? 'stringtype=unspecified' : ''}&${options}` : scenario.urlOptions),
    };
    await db.sql(tableSql(type, scenario));
    if (type !== 'DimensionLookup') {
      // Several matches of a key are alike, since which of them comes first is the server's choice.
      const stored = scenario.stored.map(([k, k2], v) => [k, k2, 'x', '1.5', null, null, 'new', String(v)]);
      const names = [...columns, 'v'].map((name) => ({ column_name: name, stream_name: name }));
      const fill = {
        ...steps.TableOutput({ option: true }),
        name: 'fill',
        type: 'TableOutput',
        connection: 'db',
        fields: { field: names },
      };
      const distinct = stored.map((row) => (type === 'DBLookup' ? row : row.with(1, '1')));
      await run(ktr([grid('in', [...fields, 'v:Integer'], distinct), fill]), {
        connections,
        properties: { SAMOVAR_DATABASE_BATCH_ROWS: '1' },
      });
    }
    if (scenario.trigger) await db.sql(triggers[scenario.trigger]);
    const hop = scenario.hasErrorHop && type !== 'DimensionLookup';
    const source = ktr([grid('in', fields, scenario.rows), step, ...(hop ? [{ name: 'bad', type: 'Dummy' }] : [])], {
      info: { unique_connections: scenario.isOneTransaction },
      step_error_handling: hop ? { error: { source_step: 'step', target_step: 'bad', is_enabled: true } } : null,
    });
    const { ok, rows, rejected, counters, log } = await run(source, {
      connections,
      watch,
      properties: { SAMOVAR_DATABASE_BATCH_ROWS: String(batchRows), ...(!watch && { SAMOVAR_BATCH_ROWS: '23' }) },
    });
    const table = (await db.sql('SELECT * FROM t')).map((row) => JSON.stringify(row)).sort();
    table.push(...(await db.sql('SELECT * FROM audit ORDER BY n')).map(String));
    const failedRow = ok ? undefined : (/Row \d+:/.exec(log)?.[0] ?? expect.unreachable(log));
    return ok ? { table, rows: rows.step, rejected: rejected.step, counters: counters.step } : { table, failedRow };
  }

  test.each(Object.keys(steps))('%s in batches equals row by row', { timeout: 600_000 }, async (type) => {
    const db = await database(isPostgres ? 'CREATE EXTENSION citext' : '');
    await fc.assert(
      fc.asyncProperty(scenarios, async (scenario) => {
        expect(await outcome(db, type, scenario, scenario.batchRows)).toEqual(await outcome(db, type, scenario, 1));
      }),
      { seed: SEED, numRuns: RUNS, endOnFailure: true },
    );
  });

  test('TableOutput of rows that go no further equals row by row', { timeout: 600_000 }, async () => {
    const db = await database(isPostgres ? 'CREATE EXTENSION citext' : '');
    await fc.assert(
      fc.asyncProperty(scenarios, async (given) => {
        const harmless = given.rows.map((row) =>
          row
            .with(0, null)
            .with(2, row[2]?.slice(0, 9) ?? 'x')
            .with(5, null),
        );
        const rows = [...harmless, ...harmless, ...harmless, ...given.rows];
        const scenario = { ...given, rows, option: false, hasErrorHop: false, trigger: '' };
        const packed = await outcome(db, 'TableOutput', scenario, scenario.batchRows, false);
        expect(packed).toEqual(await outcome(db, 'TableOutput', scenario, 1, false));
      }),
      { seed: SEED, numRuns: RUNS, endOnFailure: true },
    );
  });
});
