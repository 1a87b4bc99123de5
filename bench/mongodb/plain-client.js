// The work of the MongoDB benchmark, done with the driver alone. The arguments are: input|output URL FILE BATCH_SIZE.
import { once } from 'node:events';
import { createReadStream, createWriteStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Double, MongoClient } from 'mongodb';

const [direction, url, file, batchSize] = process.argv.slice(2);
const client = new MongoClient(url);
const orders = client.db('bench').collection('orders');

async function output() {
  let batch = [];
  for await (const line of createInterface(createReadStream(file))) {
    const [id, name, city, amount] = line.split(',');
    batch.push({ id: BigInt(id), customer: { name, city }, amount: new Double(Number(amount)) });
    if (batch.length < Number(batchSize)) continue;
    await orders.insertMany(batch);
    batch = [];
  }
  if (batch.length) await orders.insertMany(batch);
}

async function input() {
  const lines = createWriteStream(file);
  for await (const { id, customer, amount } of orders.find()) {
    if (!lines.write(`${id},${customer.name},${customer.city},${amount}\n`)) await once(lines, 'drain');
  }
  await once(lines.end(), 'close');
}

await (direction === 'input' ? input() : output());
await client.close();
