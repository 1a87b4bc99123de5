// The tables of a case, as the check of lineage reads and changes them.
import { databaseVariables } from './cases/run-case.js';
import { readSetup } from './cases/tables.js';

/** Ways to give a column other values, each with the types that it suits. The server refuses some, as for a key. */
const EDITS = [
  [/int|numeric|decimal|double|real|float/, (column) => `${column} + 1`],
  [/int/, (column) => `${column} + 50`],
  [/char|text/, (column) => `CONCAT(SUBSTR(${column}, 2), '1')`],
  [/date|timestamp/, (column) => `${column} + INTERVAL '400' DAY`],
  [/boolean/, (column) => `NOT ${column}`],
  [/./, () => 'NULL'],
] as const;

export class CaseTables {
  readonly variables;
  readonly #isMysql;

  constructor(
    private readonly testCase,
    private readonly database,
  ) {
    this.variables = databaseVariables(database);
    this.#isMysql = testCase.spec.database === 'mysql';
  }

  /** Puts the tables as they are before the case runs. */
  async reset() {
    const { name, sql } = this.database;
    if (this.#isMysql) await sql(`DROP DATABASE ${name}; CREATE DATABASE ${name}; USE ${name}`);
    else {
      const schemas = await sql("SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema)'");
      await sql(`DROP SCHEMA ${schemas.flat().map(this.#quote)} CASCADE; CREATE SCHEMA public`);
    }
    const setup = readSetup(this.testCase.folder);
    if (setup) await sql(setup);
  }

  async columns() {
    const isOwn = this.#isMysql ? '= DATABASE()' : "NOT IN ('pg_catalog', 'information_schema')";
    const rows = await this.database.sql(`
      SELECT table_schema, table_name, column_name, data_type
      FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
      WHERE table_schema ${isOwn} AND table_type = 'BASE TABLE'`);
    return rows.map(([schema, table, name, type]) => ({ schema, table, name, type }));
  }

  /** A table's rows have no order, so the values are sorted. */
  async valuesOf(column) {
    const values = await this.database.sql(`SELECT ${this.#quote(column.name)} FROM ${this.#tableOf(column)}`);
    return values.flat().sort();
  }

  /** The statements that change a column. */
  editsOf(column) {
    const name = this.#quote(column.name);
    return EDITS.filter(([types]) => types.test(column.type)).map(
      ([, edit]) => `UPDATE ${this.#tableOf(column)} SET ${name} = ${edit(name)}`,
    );
  }

  async filledColumns() {
    const filled = [];
    for (const column of await this.columns()) if ((await this.valuesOf(column)).length) filled.push(column);
    return filled;
  }

  /** Gives false if the server refuses the statement, or if a trigger or a foreign key makes it change another column too. */
  async apply(statement, { table, name }) {
    const others = (await this.columns()).filter((each) => each.table !== table || each.name !== name);
    const state = async () => {
      const values = [];
      for (const column of others) values.push(await this.valuesOf(column));
      return JSON.stringify(values);
    };
    const before = await state();
    const isTaken = await this.database.sql(statement).then(
      () => true,
      () => false,
    );
    return isTaken && before === (await state());
  }

  #quote = (name) => (this.#isMysql ? `\`${name}\`` : `"${name}"`);

  #tableOf({ schema, table }) {
    return `${this.#quote(schema)}.${this.#quote(table)}`;
  }
}
