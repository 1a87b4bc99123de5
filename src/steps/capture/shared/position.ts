import type { Mark } from '../../../database/change-log.js';
import type { Database } from '../../../database/database.js';
import { textParameter } from '../../../database/parameters.js';
import { askTexts } from '../../../database/raw-query.js';

const VERSION = 1;

/** How far a target has got. */
export interface Position {
  mark: Mark;
  /** A digest of the source table's description. */
  shape: string;
  /** False until a first load has been committed whole. */
  isLoaded: boolean;
}

/** One row of the table of positions. Each statement commits by itself. */
export class PositionRow {
  #exists = false;

  constructor(
    private readonly database: Database,
    readonly table: string,
    readonly name: string,
  ) {}

  async read(): Promise<Position | undefined> {
    const { database, table, name } = this;
    // This may fail and do no harm: the user may not create tables, or another step is creating this one.
    const refusal = await database
      .execute(`CREATE TABLE IF NOT EXISTS ${table} (name VARCHAR(64) PRIMARY KEY, state VARCHAR(1000) NOT NULL)`)
      .then(
        () => undefined,
        (error: Error) => error,
      );
    const rows = await askTexts(database)(`SELECT state FROM ${table} WHERE name = ?`, name).catch((error: Error) => {
      throw refusal ?? error;
    });
    this.#exists = rows.length > 0;
    return this.#exists ? this.#parse(rows[0][0]) : undefined;
  }

  async save(position: Position): Promise<void> {
    const sql = this.#exists
      ? `UPDATE ${this.table} SET state = ? WHERE name = ?`
      : `INSERT INTO ${this.table} (state, name) VALUES (?, ?)`;
    const state = JSON.stringify({ version: VERSION, ...position });
    await this.database.execute({ sql, parameters: [state, this.name].map(textParameter) });
    this.#exists = true;
  }

  #parse(state: string): Position {
    const subject = `The position "${this.name}" in ${this.table}`;
    let stored: Partial<Position> & { version?: number };
    try {
      stored = { ...(JSON.parse(state) as object) };
    } catch (error) {
      throw new Error(`${subject} is damaged.`, { cause: error });
    }
    const { version = 0, mark, shape, isLoaded } = stored;
    if (version > VERSION)
      throw new Error(
        `${subject} has format version ${version}, and this release reads up to ${VERSION}. Upgrade samovar.`,
      );
    if (!version || !mark || !shape || isLoaded === undefined) throw new Error(`${subject} is damaged.`);
    return { mark, shape, isLoaded };
  }
}
