import { describe, expect, test } from 'vitest';
import { databaseKinds, mysqlRelease, useDatabases } from './support/databases.js';
import { grid, ktr, scratch } from './support/files.js';
import { command, run } from './support/run.js';
import { javaResult, script } from './support/scripts.js';

const packages = 'java.math java.sql org.pentaho.di.core.database org.pentaho.di.core.row.value';
const OPEN =
  'Database db = new Database(parent, getTransMeta().findDatabase("db")); db.connect(); Connection c = db.getConnection();';

describe.each(databaseKinds)('%s', (kind) => {
  const database = useDatabases(kind);
  const isPostgres = kind === 'postgresql';
  const items = `CREATE TABLE items (id ${isPostgres ? 'serial' : 'int AUTO_INCREMENT'} PRIMARY KEY, name varchar(20),
    price decimal(12, 2), seen ${isPostgres ? 'timestamp' : 'datetime(6)'}, born date);`;
  const on = (db, body) => javaResult(OPEN + body, { packages, file: { connection: db.connection() } });

  test('a script connects by URL, and its values make the round trip', async () => {
    const db = await database(items);
    const { server, port, database: name, username, password } = db.connection();
    const source = `java.lang.Class.forName('org.example.Driver').newInstance();
      var c = java.sql.DriverManager.getConnection('jdbc:${kind}://${server}:${port}/${name}', '${username}', '${password ?? ''}');
      var insert = c.prepareStatement('INSERT INTO items (name, price, seen, born) VALUES (?, ?, ?, ?)', java.sql.Statement.RETURN_GENERATED_KEYS);
      insert.setString(1, '');
      insert.setBigDecimal(2, new java.math.BigDecimal('1234567890.10'));
      insert.setTimestamp(3, java.sql.Timestamp.valueOf('2024-02-29 10:00:00.123456'));
      insert.setNull(4, java.sql.Types.DATE);
      var out = [insert.executeUpdate()];
      var keys = insert.getGeneratedKeys();
      keys.next();
      var rs = c.createStatement().executeQuery('SELECT * FROM items');
      rs.next();
      out.push(keys.getLong(1), rs.getString('NAME'), rs.getObject(3), rs.getInt(3), rs.getTimestamp(4), rs.getDate(4));
      out = out.concat([rs.getDate('born'), rs.wasNull(), rs.getMetaData().getColumnLabel(2), rs.next()]).join('|');`;
    const { rows, log } = await run(ktr([grid('in', ['a'], [['x']]), script(source, ['out'])]));
    expect(rows.js[0]?.[1], log).toBe(
      '1|1||1234567890.10|1234567890|2024-02-29 10:00:00.123456|2024-02-29||true|name|false',
    );
  });

  test('a large result is read while the same connection writes', async () => {
    const digits = 'CREATE TABLE d (n int); INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);';
    const db = await database(items + digits);
    const body = `ResultSet rs = c.createStatement().executeQuery("SELECT a.n, repeat('x', 400) FROM d a, d b, d c, d e");
      PreparedStatement insert = c.prepareStatement("INSERT INTO items (price) VALUES (?)");
      long sum = 0;
      while (rs.next()) {
        sum += rs.getLong(1);
        if (rs.getRow() % 2500 != 0) continue;
        insert.setInt(1, rs.getRow());
        insert.addBatch();
        insert.addBatch();
        sum += insert.executeBatch().length;
      }
      return sum;`;
    expect(await on(db, body)).toBe('45008');
    expect(await db.sql('SELECT count(*) FROM items')).toEqual([['8']]);
  });

  test('only what is committed stays, and an error can be caught', async () => {
    const db = await database(items);
    const body = `c.setAutoCommit(false);
      Statement s = c.createStatement();
      s.execute("INSERT INTO items (name) VALUES ('kept')"); c.commit();
      s.execute("INSERT INTO items (name) VALUES ('undone')"); c.rollback();
      String message = "";
      try { s.executeQuery("SELECT * FROM absent"); } catch (SQLException e) { message = e.getMessage(); c.rollback(); }
      s.execute("INSERT INTO items (name) VALUES ('left open')");
      return message;`;
    expect(await on(db, body)).toContain('absent');
    expect(await db.sql('SELECT name FROM items')).toEqual([['kept']]);
  });

  test('a function gives its result', async () => {
    const returns = isPostgres ? 'LANGUAGE sql RETURN 2 * n' : 'DETERMINISTIC RETURN 2 * n';
    const db = await database(`CREATE FUNCTION twice(n bigint) RETURNS bigint ${returns}`);
    const body = `CallableStatement call = c.prepareCall("{? = call twice(?)}");
      call.registerOutParameter(1, Types.INTEGER);
      call.setLong(2, 21);
      call.execute();
      return call.getInt(1);`;
    expect(await on(db, body)).toBe('42');
  });

  test("Kettle's Database writes and reads rows with Kettle's types, and commits when it disconnects", async () => {
    const db = await database(items);
    const body = `db.setCommit(100);
      RowMetaInterface meta = new RowMeta();
      meta.addValueMeta(new ValueMetaString("name"));
      meta.addValueMeta(new ValueMetaNumber("price"));
      db.insertRow("items", meta, new Object[] { "tea", 2.5 });
      ResultSet rs = db.openQuery("SELECT id, price FROM items WHERE name = ? AND price = ?", meta, new Object[] { "tea", 2.5 });
      Object[] row = db.getRow(rs);
      String out = db.getReturnRowMeta() + " " + row[0] + " " + row[1] + " " + db.getRow(rs) + " " + db.getTablenames()[0];
      out += " " + db.getOneRow("SELECT count(*) AS n FROM items").getInteger("n") + db.getRows("SELECT * FROM items", 0).size();
      try { db.getTableFields("absent"); } catch (KettleDatabaseException e) { out += " caught"; db.rollback(); }
      db.insertRow("items", meta, new Object[] { "rum", null });
      db.disconnect();
      return out;`;
    expect(await on(db, body)).toBe('[id Integer], [price Number] 1 2.5 null items 11 caught');
    expect(await db.sql('SELECT name FROM items')).toEqual([['rum']]);
  });

  test('in a preview, code reads and does not write', async () => {
    const db = await database(`${items} INSERT INTO items (name) VALUES ('tea')`);
    const source = `var db = new org.pentaho.di.core.database.Database(_step_, _step_.getTrans().findDatabase('db'));
      db.connect();
      db.getConnection().createStatement().executeUpdate('DELETE FROM items');
      db.truncateTable('items');
      var out = db.getOneRow('SELECT name FROM items').getString(0, '');`;
    const file = ktr([grid('in', ['a'], [['x']]), script(source, ['out'])], { connection: db.connection() });
    const { stdout } = await command('samovar', ['preview', 'main.ktr', '--step', 'js'], {
      cwd: scratch({ 'main.ktr': file }),
    });
    expect(stdout).toContain('tea');
  });

  // MySQL itself has no sequences.
  test.skipIf(mysqlRelease && !isPostgres)(
    'in a preview, a query on a connection by URL cannot write either',
    async () => {
      const db = await database('CREATE SEQUENCE ids');
      const { server, port, database: name, username, password } = db.connection();
      const draw = isPostgres ? "SELECT nextval('ids')" : 'SELECT nextval(ids)';
      const source = `var c = java.sql.DriverManager.getConnection('jdbc:${kind}://${server}:${port}/${name}', '${username}', '${password ?? ''}');
      var out = c.createStatement().executeQuery("${draw}").next();`;
      const cwd = scratch({ 'main.ktr': ktr([grid('in', ['a'], [['x']]), script(source, ['out'])]) });
      const { stdout, stderr } = await command('samovar', ['preview', 'main.ktr', '--step', 'js'], { cwd });
      expect(stdout + stderr).toMatch(/read.only/i);
      expect(String(await db.sql(draw))).toBe('1');
    },
  );
});

test('the password that code gives to a driver is masked', async () => {
  const body = `try { DriverManager.getConnection("jdbc:sqlite:/absent/x.db", "me", "hunter2hunter2"); }
    finally { logBasic("tried hunter2hunter2"); } return null;`;
  const log = await javaResult(body, { packages });
  expect(log).toContain('could not be opened');
  expect(log).not.toContain('hunter2');
});
