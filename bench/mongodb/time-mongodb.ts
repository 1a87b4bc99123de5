// Times MongoDB output and input beside a program that does the same with the driver alone.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ktr } from '../../test/support/files.js';
import { startMongoDb } from '../../test/support/mongodb-server.js';
import { fetchPrograms } from '../../test/support/programs.js';
import { writeLines } from '../data/write-lines.js';
import { measureProgram } from '../runner/measure-program.js';
import { interfaces } from '../steps/measure.js';

const BATCH_SIZE = 1000;

const fields = [
  { name: 'id', type: 'Integer', format: '#', parent: '' },
  { name: 'name', type: 'String', parent: 'customer' },
  { name: 'city', type: 'String', parent: 'customer' },
  { name: 'amount', type: 'Number', format: '0.##', parent: '' },
];

function transformations(url: string, source: string, target: string): Record<'input' | 'output', string> {
  const server = { name: 'MongoDB', use_connection_string: true, connection_string: url };
  const written = fields.map(({ name, parent }) => ({
    incoming_field_name: name,
    mongo_doc_path: parent,
    use_incoming_field_name_as_mongo_field_name: true,
  }));
  const read = fields.map(({ name, type, parent }) => ({
    field_name: name,
    field_path: ['$', parent, name].filter(Boolean).join('.'),
    field_type: type,
  }));
  const file = { name: 'File', separator: ',', header: false, fields: { field: fields } };
  return {
    output: ktr([
      { ...file, type: 'CsvInput', filename: source },
      {
        ...server,
        type: 'MongoDbOutput',
        mongo_db: 'bench',
        mongo_collection: 'orders',
        batch_insert_size: BATCH_SIZE,
        mongo_fields: { mongo_field: written },
      },
    ]),
    input: ktr([
      {
        ...server,
        type: 'MongoDbInput',
        db_name: 'bench',
        collection: 'orders',
        output_json: false,
        mongo_fields: { mongo_field: read },
      },
      { ...file, type: 'TextFileOutput', format: 'UNIX', file: { name: target } },
    ]),
  };
}

export async function timeMongoDb({ rows }: { rows: number }): Promise<void> {
  fetchPrograms(['mongodb']);
  const server = await startMongoDb();
  const orders = server.client.db('bench').collection('orders');
  const folder = mkdtempSync(path.join(tmpdir(), 'samovar-bench-'));
  const [source, target, file] = ['source.csv', 'target.csv', 'main.ktr'].map((name) => path.join(folder, name));
  try {
    writeLines(source, rows, (id) => `${id},Customer ${id % 9973},City ${id % 101},${(id % 40_000) / 4}`);
    const results = [];
    for (const [direction, transformation] of Object.entries(transformations(server.url, source, target))) {
      writeFileSync(file, transformation);
      const isInput = direction === 'input';
      const plain = [
        'bench/mongodb/plain-client.js',
        direction,
        server.url,
        isInput ? target : source,
        String(BATCH_SIZE),
      ];
      for (const [client, args] of Object.entries({ driver: plain, samovar: interfaces.pan(file) })) {
        if (isInput) rmSync(target, { force: true });
        else await orders.drop();
        results.push({ direction, client, ...(await measureProgram(args)) });
        const isRight = isInput
          ? readFileSync(target).equals(readFileSync(source))
          : (await orders.estimatedDocumentCount()) === rows;
        if (!isRight) throw new Error(`The ${direction} of ${client} is wrong.`);
      }
    }
    console.table(results);
  } finally {
    rmSync(folder, { recursive: true });
    await server.stop();
  }
}
