import { describe, expect, test } from 'vitest';
import { databaseKinds, useDatabases } from './support/databases.js';
import { kjb, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';
import { lookup } from './support/table-steps.js';

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);

  test('the level Detailed logs the server and the SQL, and Rowlevel each row', async () => {
    const db = await database('CREATE TABLE t (k int); INSERT INTO t VALUES (7)');
    const steps = [
      { name: 'in', type: 'TableInput', connection: 'db', sql: "SELECT k, 'abc' AS s FROM t" },
      lookup('step', 't', 'k', 'k'),
    ];
    const cwd = scratch({ 'main.ktr': ktr(steps, { connection: db.connection() }) });
    const logAt = async (level) => (await command('pan', ['-file=main.ktr', `-level=${level}`], { cwd })).stdout;
    const detailed = await logAt('Detailed');
    expect(detailed).toContain(`127.0.0.1:${db.port}/${db.name} as tester`);
    expect(detailed).toContain("in.0 - SQL: SELECT k, 'abc' AS s FROM t");
    expect(detailed).toMatch(/step.0 - SQL: SELECT "?k"? FROM t WHERE "?k"? = \?/);
    expect(detailed).not.toContain('Row:');
    expect(await logAt('Rowlevel')).toContain('step.0 - Row: k="7", s="abc", step="7"');
  });

  test("the level Detailed logs an entry's SQL, without a password", async () => {
    const db = await database();
    const entry = { name: 'script', type: 'SQL', connection: 'db', sql: "SELECT 41; SELECT 1 AS password, 'hush'" };
    const cwd = scratch({ 'main.kjb': kjb([entry], { connection: db.connection() }) });
    const { stdout } = await command('kitchen', ['-file=main.kjb', '-level=Detailed'], { cwd });
    expect(stdout).toContain('script - SQL: SELECT 41');
    expect(stdout).not.toContain('hush');
  });
});
