import type { DefinitionWriter } from '../../database/schema/definition-writer.js';
import type { LiveSchema } from '../../database/schema/live-schema.js';
import { compareTable } from '../../planner/tables/table-comparison.js';
import { distinctNames, type TableUse } from '../../planner/tables/table-use.js';
import type { Field } from '../../values/field.js';
import { sameName } from '../../values/names.js';
import { columnsOf, widerOf } from './wanted-tables.js';

export interface TableStatements {
  statements: string[];
  /** What the statements leave undone, and why. */
  problems: string[];
}

const unknownFields = (names: readonly string[], isConnected: boolean): string =>
  `${names.length ? `The types of ${names.join(', ')} are` : 'The fields are'} not known before the run.${
    isConnected ? '' : ' If they come from a database, use --connect.'
  }`;

/** Writes what one table needs. With `schema`, that is what it lacks there. */
export class TableDefiner {
  readonly #result: TableStatements = { statements: [], problems: [] };
  readonly #table: string;
  /** The first columns of the indexes that it has, or will have. */
  readonly #indexed: string[] = [];

  constructor(
    private readonly uses: readonly TableUse[],
    private readonly writer: DefinitionWriter,
    private readonly schema: LiveSchema | undefined,
    private readonly isConnected: boolean,
  ) {
    this.#table = writer.tableName(uses[0].schema, uses[0].table);
  }

  async define(): Promise<TableStatements> {
    const { schema } = this;
    const exists = !!schema && !(await schema.columns(this.#table)).refusal;
    if (exists) await this.#alter(schema);
    else this.#create();
    await this.#createSequences(exists);
    return this.#result;
  }

  #create(): void {
    const { fields, unknown } = columnsOf(this.uses);
    if (unknown.length || this.uses.some(({ isPartial }) => isPartial)) {
      this.#result.problems.push(unknownFields(unknown, this.isConnected));
      return;
    }
    const technical = this.uses.find(({ technicalKey }) => technicalKey)?.technicalKey;
    const key = technical && { column: technical.column, isCounter: technical.creation === 'autoinc' };
    this.#result.statements.push(this.writer.createTable(this.#table, fields, key));
    if (key) this.#indexed.push(key.column);
    for (const use of this.uses) this.#createIndex(use, fields, 'lookup');
  }

  async #alter(schema: LiveSchema): Promise<void> {
    const { statements, problems } = this.#result;
    const { fields } = columnsOf(this.uses);
    const comparisons = [];
    for (const use of this.uses) comparisons.push({ use, ...(await compareTable(schema, use)) });
    if (this.uses.some(({ isPartial }) => isPartial)) problems.push(unknownFields([], true));

    for (const name of distinctNames(comparisons.flatMap(({ missing }) => missing.map((column) => column.name)))) {
      const added = fields.find((each) => sameName(each.name, name));
      if (added) statements.push(this.writer.addColumn(this.#table, added));
      else problems.push(unknownFields([name], true));
    }

    const misfits = comparisons.flatMap((each) => each.misfits);
    for (const name of distinctNames(misfits.map(({ column }) => column.name))) {
      const own = misfits.filter(({ column }) => sameName(column.name, name));
      const wider = own.flatMap((each) => each.wider ?? []);
      const rest = comparisons[0].constraints?.rests?.get(name.toLowerCase());
      const change = wider.length ? this.writer.changeType(this.#table, { ...wider.reduce(widerOf), name }, rest) : '';
      if (change) statements.push(change);
      const left = own.find((each) => each.isCertain || (each.wider && !change));
      if (left) problems.push(`The column ${name} is left as it is, although its field ${left.reason}.`);
    }

    for (const { use, found, lacksIndex } of comparisons) {
      const stored = schema.database.format([...found.values()], true).fields;
      const named = [...found.keys()].map((name, i) => ({ ...stored[i], name }));
      if (lacksIndex) this.#createIndex(use, [...named, ...fields], use.searchedBy[0]);
    }
  }

  #createIndex({ table, searchedBy }: TableUse, fields: readonly Field[], suffix: string): void {
    if (!searchedBy.length || searchedBy.some((name) => this.#indexed.some((each) => sameName(each, name)))) return;
    const keys = searchedBy.flatMap((name) => fields.find((each) => sameName(each.name, name)) ?? []);
    if (keys.length < searchedBy.length) return;
    const isFirst = !this.#result.statements.some((sql) => sql.startsWith('CREATE INDEX'));
    const name = `idx_${table}_${isFirst ? suffix : searchedBy[0]}`.replace(/[^\p{L}\p{N}_]+/gu, '_');
    this.#result.statements.push(this.writer.createIndex(this.#table, name, keys));
    this.#indexed.push(searchedBy[0]);
  }

  async #createSequences(tableExists: boolean): Promise<void> {
    for (const { schema, technicalKey } of this.uses) {
      if (technicalKey?.creation !== 'sequence') continue;
      const { columns, refusal } = (await this.schema?.sequence(schema, technicalKey.sequence)) ?? {};
      const isMissing = refusal || (!columns && !tableExists);
      const sql = isMissing && this.writer.createSequence(schema, technicalKey.sequence);
      if (sql) this.#result.statements.push(sql);
    }
  }
}
