import { isNull } from '../../../values/convert.js';
import type { Row } from '../../../values/value.js';
import type { Dependencies } from '../../batch/dependencies.js';
import type { BatchSupport, BatchSearch, Change, Loader, Search, TableFacts, UserQuery } from '../../batch/support.js';
import { tabFormat } from '../../batch/tab-text.js';
import { ownNumberTest, isEquality, operandsOf, whereSql, type ColumnFacts, type Operand } from '../../batch/terms.js';
import type { SqlType } from '../../encoding/columns.js';
import type { ParameterType } from '../../encoding/parameters.js';
import { DatabaseError } from '../../errors.js';
import { queryTexts } from '../../raw-query.js';
import type { Completion } from '../../statement.js';
import { dependenciesIn } from './dependencies.js';
import { describe } from './describe.js';
import { collated, plainForm } from './collations.js';
import { searcher } from './search.js';
import { userSearcher } from './user-queries.js';
import type { MysqlSession } from '../session.js';
import { runAhead } from '../packet-limit.js';
import { inQuotes, literalWriter, valueLists } from './value-lists.js';

type Changer = (rows: readonly Row[]) => Promise<void>;

/** For each type of parameter, the types of column that read its text the same way as its literal. */
const readableAsText: Record<ParameterType, SqlType[]> = {
  text: ['text', 'bigint', 'decimal', 'float', 'date', 'timestamp'],
  untyped: ['text'],
  integer: ['bigint', 'decimal', 'float', 'text'],
  decimal: ['decimal', 'float', 'text'],
  double: ['decimal', 'float'],
  boolean: ['bigint'],
  time: ['date', 'timestamp', 'text'],
  binary: [],
};

const goesAsText = ({ binding, facts }: Operand): boolean =>
  !!facts && !facts.isLocked && readableAsText[binding.type].includes(facts.type);

/**
 * Whether a column takes a value from a UNION the same way as its literal. A literal of bytes may be read as a number.
 */
function fitsUnion(value: Operand): boolean {
  const { binding, facts } = value;
  if (binding.type === 'binary') return facts?.type === 'binary' || facts?.type === 'text';
  return goesAsText(value) || binding.type === 'text' || binding.type === 'integer';
}

const columnsOf = (values: readonly Operand[]): string => values.map(({ column }) => column).join(', ');

const DECIMAL_TEXT = /^[+-]?\d+(\.\d+)?$/;

/**
 * Makes a test of whether LOAD DATA would either treat a row as INSERT does, or give a warning. It silently cuts a text
 * such as '1x' to fit a DECIMAL. And after one null for a NOT NULL column, MySQL 8 may refuse later rows that do have a
 * value there.
 */
function safeToLoad(values: readonly Operand[]): (row: Row) => boolean {
  const hasOwnNumber = ownNumberTest(values);
  const required = values.filter(({ facts }) => facts?.refusesNull);
  const decimals = values.filter(({ binding, facts }) => binding.type === 'text' && facts?.type === 'decimal');
  return (row) => {
    for (const { index } of required) if (isNull(row[index])) return false;
    for (const { index, binding } of decimals)
      if (!DECIMAL_TEXT.test(binding.bind(row[index]).text ?? '0')) return false;
    return hasOwnNumber(row);
  };
}

/**
 * The sql_mode flags under which batches are known to do the same as single statements. The flags that imitate other
 * databases are not among them.
 */
const KNOWN_MODES = new Set(
  `ALLOW_INVALID_DATES ANSI ANSI_QUOTES ERROR_FOR_DIVISION_BY_ZERO HIGH_NOT_PRECEDENCE IGNORE_SPACE NO_AUTO_CREATE_USER
  NO_AUTO_VALUE_ON_ZERO NO_BACKSLASH_ESCAPES NO_DIR_IN_CREATE NO_ENGINE_SUBSTITUTION NO_UNSIGNED_SUBTRACTION NO_ZERO_DATE
  NO_ZERO_IN_DATE ONLY_FULL_GROUP_BY PIPES_AS_CONCAT REAL_AS_FLOAT SIMULTANEOUS_ASSIGNMENT STRICT_ALL_TABLES
  STRICT_TRANS_TABLES TIME_ROUND_FRACTIONAL TIME_TRUNCATE_FRACTIONAL TRADITIONAL`.split(/\s+/),
);

/** With fewer rows, an INSERT is faster, since it needs only one round trip. */
const MIN_LOAD_ROWS = 50;
const MAX_JOINED_ROWS = 500;

/** MySQL 8 gives these warnings whenever a deprecated character set or collation is named, such as utf8mb3. */
const DEPRECATIONS = ['1287', '3719', '3778', '4079'];

export class MysqlBatch implements BatchSupport {
  readonly dependencies: Dependencies;
  /** Whether a value that does not fit is an error, for many rows as for one. */
  #isStrict = false;
  #isBefore8 = false;
  /** Whether rows can be listed after VALUES in a query, which the server reads faster than a SELECT for each. */
  #hasValueLists = false;

  constructor(
    private readonly session: MysqlSession,
    private mayLoad: boolean,
  ) {
    this.dependencies = dependenciesIn(session);
  }

  async describe(table: string): Promise<TableFacts | undefined> {
    const [[mode, version]] = await queryTexts(this.session, 'SELECT @@sql_mode, VERSION()');
    this.#isBefore8 = /^5\./.test(version);
    this.#hasValueLists = /^(10\.([6-9]|\d\d)|1[1-9]\.\d+)\..*MariaDB/.test(version);
    this.#isStrict = mode.includes('STRICT_');
    return mode.split(',').every((each) => !each || KNOWN_MODES.has(each)) ? describe(this.session, table) : undefined;
  }

  searcher(search: Search): BatchSearch | undefined {
    return searcher(this.session, search, { isBefore8: this.#isBefore8, hasValueLists: this.#hasValueLists });
  }

  userSearcher(query: UserQuery): BatchSearch | undefined {
    return userSearcher(this.session, query);
  }

  changer(change: Change): Changer | undefined {
    return change.kind === 'insert' ? this.#inserter(change) : this.#joiner(change);
  }

  loaders(table: string, values: readonly Operand[], facts: TableFacts): Loader[] {
    // LOAD DATA reserves a counter's numbers in blocks, which leaves gaps. It also gives 0 or '' to a column that needs
    // a value.
    const missesColumn = facts.columns.some(
      (column) => (column.isCounter || column.isRequired) && !values.some((value) => value.facts === column),
    );
    if (missesColumn || !values.every(goesAsText)) return [];
    const sql = `LOAD DATA LOCAL INFILE 'rows' INTO TABLE ${table} CHARACTER SET utf8mb4
      FIELDS TERMINATED BY X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A' (${columnsOf(values)})`;
    const loader: Loader = {
      ...tabFormat(values),
      isWorthwhile: (count) => this.mayLoad && count >= MIN_LOAD_ROWS,
      accepts: safeToLoad(values),
      load: async (chunks, count) => {
        this.mayLoad = false;
        const completion = await this.session.load(sql, chunks);
        // If the server or a proxy refuses the load, `mayLoad` stays false, so it is not tried again.
        this.mayLoad = true;
        await this.#requireNoWarnings({ ...completion, warnings: completion.warnings || count - completion.count });
      },
    };
    return [loader];
  }

  async equalTexts(column: ColumnFacts, texts: readonly string[]): Promise<number[][]> {
    const toPlain = plainForm(column);
    const forms = toPlain && texts.map(toPlain);
    if (forms?.every(Boolean)) {
      const groups = new Map<unknown, number[]>();
      forms.forEach((form, at) => groups.get(form)?.push(at) ?? groups.set(form, [at]));
      return [...groups.values()].filter((group) => group.length > 1);
    }
    const rows = texts.map((text, at) => `SELECT ${at} n, ${this.session.literal(text)} v`).join(' UNION ALL ');
    const sql = `SELECT GROUP_CONCAT(n), COUNT(*) FROM (${rows}) texts GROUP BY ${collated('v', column)} HAVING COUNT(*) > 1`;
    return (await queryTexts(this.session, sql)).map(([list, count]) => {
      const group = list.split(',').map(Number);
      if (group.length !== Number(count)) throw new DatabaseError('The list of equal keys was cut short.');
      return group;
    });
  }

  async #runWithoutWarnings(sql: string): Promise<void> {
    await this.#requireNoWarnings(await this.session.run({ sql }));
  }

  /** Statements for many rows turn some errors into warnings, so a warning is a failure. */
  async #requireNoWarnings({ warnings }: Completion): Promise<void> {
    if (!warnings) return;
    const listed = await queryTexts(this.session, 'SHOW WARNINGS LIMIT 64');
    if (listed.filter(([, code]) => DEPRECATIONS.includes(code)).length !== warnings)
      throw new DatabaseError('A statement for many rows gave a warning.');
  }

  #inserter({ table, values, omitsCounter }: Change): Changer | undefined {
    const { session } = this;
    // Rows that gave a warning would be inserted again, with new numbers.
    if (omitsCounter && !this.#isStrict) return undefined;
    const run = async (sql: string): Promise<void> => {
      if (this.#isStrict) await session.run({ sql });
      else await this.#runWithoutWarnings(sql);
    };
    const head = `INSERT INTO ${table} (${columnsOf(values)}) VALUES `;
    const cells = values.map((value) => ({ index: value.index, write: literalWriter(session, value) }));
    const together = valueLists(session, cells, '),(');
    const alone = valueLists(session, cells, '),(', { maxRows: 1 });
    const hasOwnNumber = ownNumberTest(values);
    return async (rows) => {
      // An INSERT in which only some rows bring their own number leaves gaps in the counter.
      if (rows.every(hasOwnNumber)) await runAhead(together(rows), (list) => run(`${head}(${list})`));
      else for (const list of alone(rows)) await session.run({ sql: `${head}(${list})` });
    };
  }

  /** Joins the table to a UNION of the rows. This needs no temporary table, and works on every version. */
  #joiner({ kind, table, values, conditions }: Change): Changer | undefined {
    const { session } = this;
    const keys = operandsOf(conditions);
    if (!values.every(fitsUnion) || conditions.some((test) => test.operands.length && !isEquality(test)))
      return undefined;
    const operands = [...values, ...keys];
    const nameOf = (operand: Operand): string => `samovar_${operands.indexOf(operand)}`;
    const cells = operands.map((operand, i) => {
      // A UNION would give fractions one common type and scale.
      const isFraction = i < values.length && /^(double|decimal)$/.test(operand.binding.type);
      const write = literalWriter(session, operand);
      return { index: operand.index, write: isFraction ? inQuotes(write) : write };
    });
    const [before, between, after] = this.#hasValueLists
      ? ['VALUES (', '),(', ')']
      : ['SELECT ', ' UNION ALL SELECT ', ''];
    // The server waits for the first list, and works while the others are made.
    const limits = { maxFirstRows: MAX_JOINED_ROWS, maxRows: this.#hasValueLists ? Infinity : MAX_JOINED_ROWS };
    const lists = valueLists(session, cells, between, limits);
    const header = `SELECT ${operands.map((operand) => `NULL ${nameOf(operand)}`).join(', ')} FROM DUAL WHERE 0`;
    const where = whereSql(conditions, (key) =>
      key.binding.type === 'text' ? collated(nameOf(key), key.facts) : nameOf(key),
    );
    const assignments = values.map((value) => `${value.column} = ${nameOf(value)}`).join(', ');
    return (rows) =>
      runAhead(lists(rows), (list) => {
        const joined = `(${header} UNION ALL ${before}${list}${after}) samovar STRAIGHT_JOIN ${table} ON ${where}`;
        return this.#runWithoutWarnings(
          kind === 'update' ? `UPDATE ${joined} SET ${assignments}` : `DELETE ${table} FROM ${joined}`,
        );
      });
  }
}
