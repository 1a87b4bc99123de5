import {
  MongoBulkWriteError,
  MongoClient,
  MongoError,
  MongoNetworkError,
  MongoServerSelectionError,
  type AbstractCursor,
  type AnyBulkWriteOperation,
  type Collection,
  type Document,
  type MongoClientOptions,
} from 'mongodb';
import { untilStopped } from './connection.js';
import { trustedCertificates } from './trust.js';

/** A document to send. A `Map` keeps the order of all keys, where an object puts those that are numbers first. */
export type BsonDocument = Map<string, unknown>;

export type Write = AnyBulkWriteOperation;

export interface CollectionAddress {
  url: string;
  options: MongoClientOptions;
  database: string;
  collection: string;
}

/** A write that the server has refused. All writes before it were made, and none after it. */
export interface Refusal {
  index: number;
  message: string;
}

const READING = {
  // Each number keeps its BSON type, and a regular expression is not compiled.
  promoteValues: false,
  bsonRegExp: true,
  // A page would otherwise be 16 MB, which takes the driver hundreds of megabytes if the documents are small.
  batchSize: 2000,
};

/** Whether another try may succeed. The server may have made some of the writes. */
export function isTransient(error: unknown): boolean {
  if (error instanceof MongoBulkWriteError && error.errorResponse instanceof Error)
    return isTransient(error.errorResponse);
  if (error instanceof MongoNetworkError || error instanceof MongoServerSelectionError) return true;
  return error instanceof MongoError && error.hasErrorLabel('RetryableWriteError');
}

/** One collection. It connects when it is first used, and every call ends when the signal fires. */
export class MongoCollection {
  readonly #client: MongoClient;
  readonly #collection: Collection;

  constructor(
    { url, options, database, collection }: CollectionAddress,
    private readonly signal: AbortSignal,
  ) {
    const ca = trustedCertificates();
    this.#client = new MongoClient(url, { ...options, ...(ca && { ca }) });
    this.#collection = this.#client.db(database).collection(collection);
  }

  find(filter: BsonDocument, projection: BsonDocument | undefined): AsyncGenerator<Document[]> {
    const options = { ...READING, projection: projection && Object.fromEntries(projection) };
    return this.#pagesOf(this.#collection.find(filter, options));
  }

  aggregate(stages: BsonDocument[], allowDiskUse: boolean): AsyncGenerator<Document[]> {
    const pipeline = stages.map((stage) => Object.fromEntries(stage));
    return this.#pagesOf(this.#collection.aggregate(pipeline, { ...READING, allowDiskUse }));
  }

  async has(filter: BsonDocument): Promise<boolean> {
    return (await this.#wait(this.#collection.findOne(filter, { projection: { _id: 1 } }))) !== null;
  }

  /** Makes writes in order, up to the first that the server refuses. A document to insert must have its `_id`. */
  async write(writes: Write[]): Promise<Refusal | undefined> {
    try {
      await this.#wait(this.#collection.bulkWrite(writes, { ordered: true, forceServerObjectId: true }));
      return undefined;
    } catch (error) {
      const [refused] = error instanceof MongoBulkWriteError ? [error.writeErrors].flat() : [];
      if (!refused) throw error;
      return { index: refused.index, message: refused.errmsg ?? `The server refused with the code ${refused.code}.` };
    }
  }

  async createIndex(keys: Map<string, number>, options: { unique: boolean; sparse: boolean }): Promise<void> {
    await this.#wait(this.#collection.createIndex(keys, options));
  }

  async dropIndex(keys: Map<string, number>): Promise<void> {
    const { db, collectionName } = this.#collection;
    await this.#wait(db.command({ dropIndexes: collectionName, index: keys }));
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async *#pagesOf(cursor: AbstractCursor<Document>): AsyncGenerator<Document[]> {
    while (await this.#wait(cursor.hasNext())) yield cursor.readBufferedDocuments();
  }

  #wait<T>(work: Promise<T>): Promise<T> {
    return untilStopped(this.signal, work);
  }
}
