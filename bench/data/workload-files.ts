// The input files of the workloads. A seed and a scale always give the same bytes.
import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { CUSTOMER_HEADER, ORDER_HEADER, Shop } from './shop.js';
import { writeLines } from './write-lines.js';

interface Target {
  shop: Shop;
  file(name: string): string;
  /** The number of rows at the chosen scale. */
  scaled(count: number): number;
}

function writeMainFiles({ shop, file, scaled }: Target): void {
  const stored = scaled(1_000_000);
  writeLines(file('orders.csv'), scaled(2_000_000), (i) => shop.order(i + 1), ORDER_HEADER);
  writeLines(file('stored.csv'), stored, (i) => shop.order(i + 1), ORDER_HEADER);

  // A day's changes have six new orders for each changed one.
  const newOrChanged = (i: number): string => shop.order(i % 7 ? stored + i : 1 + shop.random(stored));
  writeLines(file('delta.csv'), scaled(350_000), newOrChanged, ORDER_HEADER);

  writeLines(file('customers.csv'), scaled(200_000), (i) => shop.customer(i + 1), CUSTOMER_HEADER);
  const changedCustomer = (): string => shop.customer(1 + shop.random(scaled(60_000)));
  writeLines(file('customer-changes.csv'), scaled(100_000), changedCustomer, CUSTOMER_HEADER);
  writeLines(file('events.json'), scaled(300_000), (i) => `${i ? ',' : ''}${shop.event(i)}`, '{"events":[', ']}');
}

function orderAsXml(line: string): string {
  const [id, ...values] = line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/).map((cell) => cell.replaceAll('"', ''));
  const tags = ORDER_HEADER.split(',').slice(1);
  return `<order id="${id}">${tags.map((tag, i) => `<${tag}>${values[i]}</${tag}>`).join('')}</order>`;
}

/** Orders as people also receive them: wide, with bad values, and as XML or JSON. */
function writeOtherFormats({ shop, file, scaled }: Target): void {
  const columns = Array.from({ length: 100 }, (_, column) => column);
  const wideRow = (i: number): string => columns.map((column) => (column ? shop.wideCell(column) : i + 1)).join();
  writeLines(file('wide.csv'), scaled(100_000), wideRow, columns.map((column) => `c${column}`).join());
  writeLines(file('small.csv'), scaled(100_000), (i) => shop.order(i + 1), ORDER_HEADER);

  const sometimesBad = (i: number): string =>
    shop.random(100) ? shop.order(i + 1) : shop.order(i + 1).replace(/,\d+\.\d\d,/, ',n/a,');
  writeLines(file('dirty.csv'), scaled(1_000_000), sometimesBad, ORDER_HEADER);

  const opening = '<?xml version="1.0" encoding="UTF-8"?>\n<orders>';
  writeLines(file('orders.xml'), scaled(200_000), (i) => orderAsXml(shop.order(i + 1)), opening, '</orders>\n');
  writeLines(file('payloads.txt'), scaled(200_000), (i) => `${i}|${shop.payload(i)}`, 'id|payload');
}

/** Text from an older system. It is compressed a part at a time, which gzip allows. */
function writeLegacyFile({ shop, file, scaled }: Target): void {
  const count = scaled(1_000_000);
  for (let done = 0; done < count; done += 100_000) {
    const lines = Array.from({ length: Math.min(100_000, count - done) }, (_, i) => shop.order(i + 1));
    const text = `${(done ? lines : [ORDER_HEADER, ...lines]).join('\r\n')}\r\n`;
    appendFileSync(file('orders-gbk.csv.gz'), gzipSync(iconv.encode(text, 'gbk')));
  }
}

function writeSmallFiles({ shop, file, scaled }: Target): void {
  mkdirSync(file('drops'));
  for (let day = 0; day < scaled(3000); day++)
    writeLines(file(`drops/day-${String(day).padStart(6, '0')}.csv`), 50, (i) => shop.order(i + 1), ORDER_HEADER);
}

/** Gives the folder of the files, and writes them unless an earlier run did. */
export function ensureWorkloadFiles(seed: number, scale: number): string {
  // The database servers read these files, and may run as a user who cannot read the checkout.
  const folder = path.join(tmpdir(), `samovar-workloads-${seed}-${scale}`);
  const file = (name: string): string => path.join(folder, name);
  if (existsSync(file('complete-2'))) return folder;

  console.error(`Writing the input files into ${folder}.`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  const scaled = (count: number): number => Math.ceil(count * scale);
  const target = { shop: new Shop(seed, scaled(200_000)), file, scaled };
  writeMainFiles(target);
  writeOtherFormats(target);
  writeLegacyFile(target);
  writeSmallFiles(target);
  writeFileSync(file('complete-2'), '');
  return folder;
}
