import path from 'node:path';
import { addressOf } from '../../database/connection/address.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import type { FileSystem } from '../../io/file-system/file-system.js';
import { sealing } from '../../project/secrets.js';
import { attempt } from '../../values/errors.js';
import { sameName } from '../../values/names.js';
import { shortPath } from '../check/report.js';
import { linksAs, linkTo, type DatasetKind, type GraphBuilder, type Link, type StepNodes } from './graph.js';
import { fieldIn, otherFields, type Stream } from './streams.js';

/** Where a table is. Its connection's name does not tell, since two connections may lead to one database. */
export interface TablePlace {
  connection: string;
  /** It is empty if only the connection's name is known. */
  kind: string;
  host: string;
  port: number;
  database: string;
  schema: string;
  table: string;
}

/** A table, a file or a URL. Its columns are those that something has named. */
export class Dataset {
  readonly rows: number;
  /** The names that each step gives its columns, in order. A file's columns have no names of their own. */
  readonly listings = { read: [] as string[][], write: [] as string[][] };
  isWritten = false;

  readonly #any: number;
  readonly #columns = new Map<string, { name: string; id: number }>();

  constructor(
    private readonly graph: GraphBuilder,
    readonly id: number,
    readonly kind: DatasetKind,
    readonly name: string,
    /** A file's whole path, or a URL. */
    readonly location: string,
    readonly place?: TablePlace,
  ) {
    this.rows = graph.add({ kind: 'rows', name: '', parent: id });
    this.#any = graph.add({ kind: 'column', name: '*', parent: id }, linkTo(this.rows, 'influence'));
  }

  get names(): string[] {
    return [...this.#columns.values()].map(({ name }) => name);
  }

  get any(): Link[] {
    return linkTo(this.#any);
  }

  column(name: string): number {
    const known = this.#columns.get(name.toLowerCase());
    if (known) return known.id;
    const id = this.graph.add({ kind: 'column', name, parent: this.id }, linkTo(this.rows, 'influence'));
    this.graph.edge(id, this.#any, 'value');
    this.#columns.set(name.toLowerCase(), { name, id });
    return id;
  }

  read(step: StepNodes): Stream {
    step.uses('read', this.id);
    const find = (name: string): Link[] => linkTo(this.column(name));
    return { fields: [], others: otherFields(find, this.any, () => this.names), rows: linkTo(this.rows, 'influence') };
  }

  /** Notes that a step changes it, and what decides which rows it changes. */
  write(step: StepNodes, rows: readonly Link[]): void {
    this.isWritten = true;
    step.uses('write', this.id);
    this.graph.link(step.rows(rows), this.rows);
  }

  writeColumn(step: StepNodes, name: string, from: readonly Link[]): void {
    this.graph.link(step.field(name, from), this.column(name));
  }
}

const USUAL_SCHEMA = /^(public|dbo|main)$/i;

function placeOf(connection: ConnectionDefinition, givenSchema: string, givenTable: string): TablePlace {
  const parts = [givenSchema, ...givenTable.split(/\.(?![^{]*})/)].map((part) => part.replace(/["`[\]]/g, ''));
  const table = parts.at(-1) as string;
  const schema = parts.slice(0, -1).filter(Boolean).join('.') || (connection.attributes.PREFERRED_SCHEMA_NAME ?? '');
  const address = sealing(() => attempt(() => addressOf(connection)));
  const named = { connection: connection.name, table };
  if (!address?.host && !address?.database)
    return { kind: '', host: '', port: 0, database: connection.name, schema, ...named };
  const { kind, host, port, database } = address;
  // A schema of MySQL is a database.
  if (/^(mysql|mariadb)$/.test(kind)) return { kind, host, port, database: schema || database, schema: '', ...named };
  return { kind, host, port, database, schema, ...named };
}

export class Datasets {
  readonly #all = new Map<number, Dataset>();
  readonly #writesByName: { dataset: Dataset; step: StepNodes; stream: Stream; written: Set<string> }[] = [];

  constructor(private readonly graph: GraphBuilder) {}

  get all(): Dataset[] {
    return [...this.#all.values()];
  }

  table(connection: ConnectionDefinition, schema: string, table: string): Dataset {
    const place = placeOf(connection, schema, table);
    const key = [place.host, place.port, place.database, place.schema.replace(USUAL_SCHEMA, ''), place.table];
    const name = [schema, table]
      .filter(Boolean)
      .join('.')
      .replace(/["`[\]]/g, '');
    const id = this.graph.shared({ kind: 'table', name, detail: connection.name }, key.join('\n').toLowerCase());
    return this.#dataset(id, 'table', name, '', place);
  }

  file(name: string, files: FileSystem): Dataset {
    // A name that starts with a variable may be relative or not.
    const location = /^(\$\{|%%)/.test(name) ? name : (attempt(() => files.resolve(name)) ?? name);
    const shown = path.isAbsolute(location) ? shortPath(location) : location;
    return this.#dataset(this.graph.shared({ kind: 'file', name: shown }), 'file', shown, location);
  }

  url(name: string): Dataset {
    return this.#dataset(this.graph.shared({ kind: 'url', name }), 'url', name, name);
  }

  #dataset(id: number, kind: DatasetKind, name: string, location: string, place?: TablePlace): Dataset {
    const dataset = this.#all.get(id) ?? new Dataset(this.graph, id, kind, name, location, place);
    this.#all.set(id, dataset);
    return dataset;
  }

  /** Writes each field to the column of its name, those too whose names turn up only later. */
  writeByName(dataset: Dataset, step: StepNodes, stream: Stream): void {
    for (const { name, links } of stream.fields) dataset.writeColumn(step, name, links);
    const written = new Set(stream.fields.map(({ name }) => name.toLowerCase()));
    if (stream.others) this.#writesByName.push({ dataset, step, stream, written });
  }

  /** Adds the edges that need every reader and writer to be known. */
  finish(): void {
    for (let isGrowing = true; isGrowing;) {
      isGrowing = false;
      for (const { dataset, step, stream, written } of this.#writesByName) {
        for (const name of [...dataset.names, ...(stream.others?.names() ?? [])]) {
          if (written.has(name.toLowerCase())) continue;
          written.add(name.toLowerCase());
          dataset.writeColumn(step, name, fieldIn(stream, name));
          isGrowing = true;
        }
      }
    }
    this.#tellNamesakesApart();
    const files = this.all.filter(({ kind }) => kind === 'file');
    const read = files.filter(({ listings }) => listings.read.length);
    for (const written of files.filter(({ isWritten }) => isWritten)) {
      this.#linkOtherNames(written);
      for (const other of read)
        if (other !== written && mayBeAmong(written.location, other.location))
          this.graph.link(linksAs('unknown', written.any), other.rows);
    }
  }

  /** Files may give one connection's name to different databases. */
  #tellNamesakesApart(): void {
    const namesakes = new Map<string, Dataset[]>();
    for (const table of this.all.filter(({ place }) => place)) {
      const key = `${table.place?.connection}\n${table.name}`.toLowerCase();
      namesakes.set(key, [...(namesakes.get(key) ?? []), table]);
    }
    for (const { id, place } of [...namesakes.values()].filter(({ length }) => length > 1).flat()) {
      const { connection, host, port, database } = place as TablePlace;
      this.graph.describe(id, `${connection} at ${host}${port ? `:${port}` : ''}/${database}`);
    }
  }

  /** A reader that lists a file's columns in another way than its writer may get any of them. */
  #linkOtherNames(file: Dataset): void {
    const { read, write } = file.listings;
    for (const names of read) {
      for (const written of write) {
        const from = written.flatMap((name) => linkTo(file.column(name), 'unknown'));
        for (const [i, name] of names.entries())
          if (!sameName(name, written.at(i) ?? '')) this.graph.link(from, file.column(name));
      }
    }
  }
}

/** Whether a written file is in a folder that is read, or has a `*` in its name that could make it the file that is read. */
const mayBeAmong = (written: string, read: string): boolean =>
  written.startsWith(`${read}/`) || (written.includes('*') && read.startsWith(written.split('*')[0]));
