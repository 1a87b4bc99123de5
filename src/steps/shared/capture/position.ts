import type { Bookmark } from '../../../database/change-log.js';
import { withDatabase } from '../../../database/database.js';
import type { ConnectionDefinition } from '../../../document/connection.js';

const VERSION = 1;

/** How far a target has been brought up to date. */
export interface Position {
  mark: Bookmark;
  /** A digest of the source table's description. */
  shape: string;
  /** False until a first load has been committed whole. */
  isLoaded: boolean;
}

/** One row of the table of positions. Each call opens its own connection, since hours may pass between calls. */
export class PositionRow {
  /** What the row held when it was last read or saved. */
  #state: string | undefined;

  constructor(
    private readonly connection: ConnectionDefinition,
    private readonly table: string,
    private readonly name: string,
  ) {}

  read(signal: AbortSignal): Promise<Position | undefined> {
    return withDatabase(this.connection, { signal }, async (database) => {
      const table = database.names.table('', this.table);
      // A failure here may do no harm. The user may not be allowed to create tables, or another step may be creating
      // this one.
      const refusal = await database
        .execute(`CREATE TABLE IF NOT EXISTS ${table} (name VARCHAR(64) PRIMARY KEY, state VARCHAR(1000) NOT NULL)`)
        .then(
          () => undefined,
          (error: Error) => error,
        );
      const rows = await database
        .queryTexts(`SELECT state FROM ${table} WHERE name = ?`, this.name)
        .catch((error: Error) => {
          throw refusal ?? error;
        });
      this.#state = rows[0]?.[0];
      return this.#state === undefined ? undefined : this.#parse(this.#state);
    });
  }

  /** If someone else has changed or deleted the row since it was read, it is left as it is. */
  async save(position: Position, signal: AbortSignal): Promise<void> {
    const state = JSON.stringify({ version: VERSION, ...position });
    const before = this.#state;
    if (state === before) return;
    await withDatabase(this.connection, { signal }, (database) => {
      const table = database.names.table('', this.table);
      return before === undefined
        ? database.queryTexts(`INSERT INTO ${table} (state, name) VALUES (?, ?)`, state, this.name)
        : database.queryTexts(`UPDATE ${table} SET state = ? WHERE name = ? AND state = ?`, state, this.name, before);
    });
    this.#state = state;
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
