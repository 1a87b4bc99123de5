import { tuning } from '../../io/tuning.js';
import type { Database } from '../database.js';
import { asYears } from '../encoding/parameters.js';
import { unlessRefused } from '../errors.js';
import type { BatchSupport, TableFacts } from './support.js';
import { comparesAsStored, operandsOf, type Operand, type Operator, type Slot, type Condition } from './terms.js';

/** A table that a step reads by key or writes. */
export class Table {
  private constructor(
    readonly database: Database,
    /** Quoted, with its schema. */
    readonly name: string,
    /** Undefined where only plain statements can be used. */
    readonly facts: TableFacts | undefined,
    private readonly columns: Pick<TableFacts, 'column'> | undefined,
  ) {}

  /** A table that is missing, or whose description is closed to the user, is left for the plain statements to meet. */
  static async open(database: Database, schema: string, table: string): Promise<Table> {
    const name = database.names.table(schema, table);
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

  /** Whether no two rows can pass the conditions, since their keys make up a unique index. */
  isUniqueBy(conditions: readonly Condition[]): boolean {
    const keys = operandsOf(conditions.filter(({ operator }) => operator === '=')).filter(comparesAsStored);
    const isKey = (name: string): boolean => keys.some(({ facts }) => facts?.name === name);
    return !!this.facts?.isPlain && this.facts.uniqueIndexes.some((index) => index?.every(isKey));
  }

  /**
   * Those of some values that are in a unique index other than the keys' own. Rows with different keys can clash there,
   * so a write that frees such a value has to keep its place among the others.
   */
  contested(values: readonly Operand[], keys: readonly Operand[]): Operand[] {
    const nameOf = ({ facts }: Operand): string => facts?.name ?? '';
    const others = this.facts?.uniqueIndexes.filter((index) => !keys.every((key) => index?.includes(nameOf(key))));
    return values.filter((value) => others?.some((index) => !index || index.includes(nameOf(value))));
  }
}
