import { describe, expect, test } from 'vitest';
import { mayAssign } from '../src/database/batch/trigger-code.js';
import { countingProxy, databaseKinds, useDatabases } from './support/databases.js';
import { ktr } from './support/files.js';
import { run } from './support/run.js';
import { insertUpdate, integers } from './support/table-steps.js';

test.each([
  ['BEGIN NEW.touched = now(); RETURN NEW; END', false],
  ['BEGIN INSERT INTO audit VALUES (NEW.id, OLD.id); RETURN NEW; END', false],
  ['BEGIN IF NEW.id IS NULL THEN RETURN NULL; END IF; RETURN NEW; END', false],
  ['SET NEW.`id` = 1', true],
  ['BEGIN NEW.ID := 1; RETURN NEW; END', true],
  ['BEGIN NEW.id /* why */ = 1; RETURN NEW; END', true],
  ['BEGIN SELECT 1 INTO NEW.id; RETURN NEW; END', true],
  ['BEGIN SELECT * INTO NEW FROM other; RETURN NEW; END', true],
  ['BEGIN CALL renumber(NEW.id); END', true],
  ['BEGIN NEW := changed(NEW); RETURN NEW; END', true],
  ['DECLARE copy t; BEGIN RETURN copy; END', true],
  ['', true],
])('whether "%s" may set the column id is %s', (code, expected) => {
  expect(mayAssign(code, 'id')).toBe(expected);
});

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const trigger = (code) =>
    kind === 'mysql'
      ? `CREATE TRIGGER stamp BEFORE INSERT ON t FOR EACH ROW ${code}`
      : `CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${code.replace(/^SET /, '')}; RETURN NEW; END $$;
        CREATE TRIGGER stamp BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stamp()`;

  async function upsert(code, keyOf) {
    const db = await database(
      `CREATE TABLE t (id int PRIMARY KEY, n int); CREATE TABLE audit (id int, name char); ${trigger(code)}`,
    );
    const proxy = await countingProxy(db.port);
    const source = ktr([
      integers(['id', 'n'], 600, (i) => [keyOf(i), i]),
      insertUpdate('store', 't', 'id', ['n'], { commit: 1000 }),
    ]);
    const { ok, counters } = await run(source, { connections: { db: db.url.replace(String(db.port), proxy.port) } });
    expect(ok).toBe(true);
    return { db, counters: counters.store, requests: proxy.requests };
  }

  test('rows share round trips if the trigger leaves the keys and the other rows alone', async () => {
    const { db, counters, requests } = await upsert("INSERT INTO audit VALUES (NEW.id, 't')", (i) => i % 400);
    expect(counters).toMatchObject({ output: 400, updated: 200 });
    expect(await db.sql('SELECT count(*) FROM audit')).toEqual([['400']]);
    expect(requests).toBeLessThan(100);
  });

  test('a row finds the key that the trigger gave an earlier one', async () => {
    const { counters } = await upsert('SET NEW.id = NEW.id + 1', (i) => i);
    expect(counters).toMatchObject({ output: 300, updated: 300 });
  });
});
