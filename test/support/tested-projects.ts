// The scenarios and examples, with the data that they need in order to run.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const root = path.resolve(import.meta.dirname, '../..');

function scenario(name) {
  const folder = path.join(root, 'fixtures/cases/scenarios', name);
  const text = (file) => readFileSync(path.join(folder, file), 'utf8');
  const { database: kind, params: parameters = {}, fails } = JSON.parse(text('case.json'));
  return {
    name,
    folder,
    file: 'main.kjb',
    kind,
    parameters,
    setups: { db: text('setup.sql') },
    aliases: ['src'],
    fails,
  };
}

function example(name, file, { source = [], rows = '', targetRows = '', parameters = {} }) {
  const folder = path.join(root, 'examples', name);
  const text = (files) => files.map((each) => readFileSync(path.join(folder, each), 'utf8')).join('');
  const setups = { source: text(['source.sql', ...source]) + rows, target: text(['target.sql']) + targetRows };
  return { name, folder, file, kind: 'postgresql', parameters, setups };
}

const orders = {
  rows: `INSERT INTO orders VALUES (1, 'NEW', 12.50, '2024-03-01 10:00:00'), (2, 'PAID', 5, '2024-03-01 11:00:00'),
    (3, NULL, NULL, '2024-03-01 12:00:00'), (4, 'NEW', 1, '2024-03-01 13:00:00'); DELETE FROM orders WHERE order_id = 4`,
  targetRows: "INSERT INTO dw_orders VALUES (2, 'NEW', 4, '2024-02-01 11:00:00'), (4, 'NEW', 1, '2024-02-01 11:00:00')",
};

/**
 * An example that needs a replication log, Kafka or SFTP. It is not run for real, so each of its mutants is taken to alter
 * the result.
 */
const withoutRealRuns = (name, file, more) => ({
  name,
  folder: path.join(root, 'examples', name),
  file,
  kind: 'postgresql',
  setups: {},
  parameters: {},
  hasNoRealRuns: true,
  ...more,
});
const { source, target } = example('sync-change-capture', 'postgresql.ktr', orders).setups;

export const testedProjects = [
  ...readdirSync(path.join(root, 'fixtures/cases/scenarios')).map(scenario),
  example('sync-window', 'sync.ktr', orders),
  example('sync-full-compare', 'sync.ktr', orders),
  example('sync-trigger-log', 'sync.kjb', {
    ...orders,
    source: ['triggers-postgresql.sql'],
    // Recording writes nothing, so it finds only the changes that an interrupted run has claimed.
    rows: `${orders.rows}; UPDATE order_changes SET claimed = 1`,
  }),
  example('customer-history', 'load.ktr', {
    rows: "INSERT INTO customers VALUES (7, 'Ada Byron', 'Leeds', 'GOLD'), (8, 'Bo', 'York', 'BASIC')",
    parameters: { AS_OF: '2024-01-01' },
  }),
  example('bank-extract', 'daily.kjb', {
    rows: `INSERT INTO accounts VALUES (1, '4000 1234 5678 9010', 10), (2, NULL, 20);
      INSERT INTO transactions VALUES (1, 1, 1, '2024-02-29 23:59:59'), (2, 1, 7.25, '2024-03-01 00:00:00');
      INSERT INTO control_totals VALUES ('2024-03-01', 1, 7.25)`,
    parameters: { BUSINESS_DATE: '2024-03-01' },
  }),
  {
    name: 'order-sync',
    folder: path.join(root, 'examples/order-sync'),
    file: 'demo.kjb',
    kind: 'postgresql',
    parameters: { ORDERS: '30', NEW_ORDERS: '10', CHANGED_ORDERS: '5' },
    setups: { source: '', target: '' },
    createsItsTables: true,
  },
  withoutRealRuns('sync-change-capture', 'postgresql.ktr', { setups: { source, target }, recorded: ['source'] }),
  withoutRealRuns('change-capture-kafka', 'publish.ktr', { setups: { source }, recorded: ['source'] }),
  withoutRealRuns('daily-feed', 'daily-feed.kjb', {
    downloads: [['Fetch', 'daily-feed-work/stock.csv', 'sku,quantity,price\nkettle,3,19.90\nsamovar,1,240.00\n']],
    sqlite: 'warehouse',
  }),
];
