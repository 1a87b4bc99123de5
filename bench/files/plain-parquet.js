// Turns CSV into Parquet, or back, with the libraries alone. Usage: plain-parquet.js output|input SOURCE TARGET
import { appendFileSync, createReadStream } from 'node:fs';

const GROUP_ROWS = 100_000;
const [direction, source, target] = process.argv.slice(2);

async function write() {
  const { fileWriter, ParquetWriter } = await import('hyparquet-writer');
  const columns = [
    { name: 'id', type: 'INT64' },
    { name: 'name', type: 'BYTE_ARRAY', converted_type: 'UTF8' },
    { name: 'city', type: 'BYTE_ARRAY', converted_type: 'UTF8' },
    { name: 'count', type: 'INT32' },
    { name: 'amount', type: 'DOUBLE' },
  ].map((column) => ({ ...column, repetition_type: 'OPTIONAL' }));
  const schema = [{ name: 'root', num_children: columns.length }, ...columns];
  const writer = new ParquetWriter({ writer: fileWriter(target), schema });
  let values = columns.map(() => []);
  async function writeGroup() {
    const columnData = columns.map(({ name }, i) => ({ name, data: values[i] }));
    await writer.write({ columnData, rowGroupSize: GROUP_ROWS });
    values = columns.map(() => []);
  }

  let rest = '';
  for await (const chunk of createReadStream(source, 'utf8')) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop();
    for (const line of lines) {
      const [id, name, city, count, amount] = line.split(',');
      values[0].push(BigInt(id));
      values[1].push(name);
      values[2].push(city);
      values[3].push(Number(count));
      if (values[4].push(Number(amount)) === GROUP_ROWS) await writeGroup();
    }
  }
  await writeGroup();
  await writer.finish();
}

async function read() {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetRead } = await import('hyparquet');
  const file = await asyncBufferFromFile(source);
  const metadata = await parquetMetadataAsync(file);
  const onComplete = (rows) =>
    appendFileSync(target, rows.map((row) => `${row[0]},${row[1]},${row[2]},${row[3]},${row[4]}\n`).join(''));
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    await parquetRead({ file, metadata, rowStart, rowEnd, onComplete });
    rowStart = rowEnd;
  }
}

await (direction === 'output' ? write() : read());
