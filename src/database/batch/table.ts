import { tuning } from '../../io/tuning.js';
import type { Database } from '../database.js';
import { asYears } from '../encoding/parameters.js';
import { unlessRefused } from '../errors.js';
import { mayWriteItself } from '../footprint.js';
import { Pipeliner } from '../pipeline.js';
import type { BatchSupport, TableFacts } from './support.js';
import { comparesAsStored, operandsOf, type Operand, type Operator, type Slot, type Condition } from './terms.js';

/** A table that a step reads by key or writes. */
export class Table {
  #pipeliner: Pipeliner | undefined;

  private constructor(
    readonly database: Database,
    /** The quoted name, with its schema. */
    readonly name: string,
    /** It is undefined if only single statements can be used. */
    readonly facts: TableFacts | undefined,
    private readonly columns: Pick<TableFacts, 'column'> | undefined,
  ) {}

  /**
   * It does not throw if the table is missing or its description is hidden. The statements on it report any error
   * later.
   */
  static open(database: Database, schema: string, table: string): Promise<Table> {
    return Table.named(database, database.names.table(schema, table));
  }

  /** The same for a name as it is written in SQL. */
  static async named(database: Database, name: string): Promise<Table> {
    const { session, dialect } = database;
    const tryCatalog = <T>(query: () => Promise<T>): Promise<T | undefined> =>
      unlessRefused(database.exclusively(() => database.guarded(query)));
    const { batch } = session;
    const facts = batch && tuning.databaseBatchRows > 1 ? await tryCatalog(() => batch.describe(name)) : undefined;
    const { columnsOf } = dialect;
    return new Table(database, name, facts, facts ?? (columnsOf && (await tryCatalog(() => columnsOf(session, name)))));
  }

  get batch(): BatchSupport | undefined {
    return this.facts && this.database.session.batch;
  }

  /** Sends the statements of a sub-batch's rows, which are undone together if one fails. */
  get pipeliner(): Pipeliner {
    return (this.#pipeliner ??= new Pipeliner(this.database, tuning.databaseBatchRows, false));
  }

  /** Whether it is known that a write leaves the table's other rows as they are. */
  async keepsOtherRows(): Promise<boolean> {
    const { database, facts } = this;
    return !!facts && (facts.isPlain || (facts.isOrdinary && !(await mayWriteItself(database, this.name))));
  }

  operand(columnName: string, { index, field }: Slot): Operand {
    const column = this.database.names.quote(columnName);
    const binding = this.database.binding(field);
    const isYear = binding.type === 'time' && /^year\b/.test(this.columns?.column(column)?.typeName ?? '');
    return { column, facts: this.facts?.column(column), index, field, binding: isYear ? asYears(binding) : binding };
  }

  condition(columnName: string, operator: Operator, ...slots: Slot[]): Condition {
    const operands = slots.map((slot) => this.operand(columnName, slot));
    return { column: this.database.names.quote(columnName), operator, operands };
  }

  /** Whether at most one row can meet the conditions, because their keys cover a unique index. */
  isUniqueBy(conditions: readonly Condition[]): boolean {
    const keys = operandsOf(conditions.filter(({ operator }) => operator === '=')).filter(comparesAsStored);
    const isKey = (name: string): boolean => keys.some(({ facts }) => facts?.name === name);
    return !!this.facts?.isPlain && this.facts.uniqueIndexes.some((index) => index?.every(isKey));
  }

  /**
   * The values whose columns are in a unique index other than that of the keys. Rows with different keys can conflict
   * there, so a write that frees such a value must keep its order among the other writes.
   */
  inOtherUniqueIndexes(values: readonly Operand[], keys: readonly Operand[]): Operand[] {
    const nameOf = ({ facts }: Operand): string => facts?.name ?? '';
    const others = this.facts?.uniqueIndexes.filter((index) => !keys.every((key) => index?.includes(nameOf(key))));
    return values.filter((value) => others?.some((index) => !index || index.includes(nameOf(value))));
  }
}
