// The command line of `npm run bench`. docs/performance.md describes what it measures.
import yargs from 'yargs';
import { texts, widths } from './data/step-rows.js';
import { timeParquet } from './files/time-parquet.js';
import { timeS3 } from './files/time-s3.js';
import { timeMongoDb } from './mongodb/time-mongodb.js';
import { timeOperations } from './operations/time-operations.js';
import { timeWorkloads } from './runner/time-workloads.js';
import { interfaces } from './steps/measure.js';
import { timeSteps } from './steps/time-steps.js';

await yargs(process.argv.slice(2))
  .scriptName('npm run bench --')
  .command(
    '$0 [words..]',
    'Times whole workloads, and checks their output',
    {
      words: { type: 'string', array: true, default: [], describe: 'Only the workloads whose names hold one of these' },
      runs: { type: 'number', default: 1, describe: 'Reports the best of this many runs' },
      seed: { type: 'number', default: 1, describe: 'Chooses other input data' },
      scale: { type: 'number', default: 1, describe: 'Multiplies the size of the input data' },
      against: { type: 'string', describe: "Also runs this folder's pan.sh and kitchen.sh: PDI's, or another build's" },
      record: { type: 'boolean', implies: 'against', describe: "Saves the results of --against as Kettle's" },
    },
    timeWorkloads,
  )
  .command(
    'steps',
    'Times each step alone, in CPU time. Each option takes several values',
    {
      step: { type: 'string', array: true, describe: 'Only the steps whose types hold one of these words' },
      shape: { array: true, choices: Object.keys(widths), defaultDescription: 'narrow' },
      text: { array: true, choices: Object.keys(texts), defaultDescription: 'ascii' },
      rows: { type: 'number', array: true, defaultDescription: '1000000' },
      via: { array: true, choices: Object.keys(interfaces), defaultDescription: 'pan' },
      all: { type: 'boolean', describe: 'Uses every value of the options that are not given, and 1,000 rows too' },
    },
    timeSteps,
  )
  .command(
    'mongodb',
    'Times MongoDB output and input beside the plain driver',
    { rows: { type: 'number', default: 200_000 } },
    timeMongoDb,
  )
  .command(
    's3',
    'Times csv-transform from S3 to S3, beside local files and a plain copy',
    { scale: { type: 'number', default: 1, describe: 'Multiplies the size of the input data' } },
    timeS3,
  )
  .command(
    'parquet',
    'Times Parquet output and input beside the plain libraries',
    { rows: { type: 'number', default: 2_000_000 } },
    timeParquet,
  )
  .command(
    'operations',
    'Times the views of the operations page, on a large history and a long log',
    {
      runs: { type: 'number', default: 100_000 },
      lines: { type: 'number', default: 1_000_000 },
      history: { type: 'string', describe: 'The URL of an empty PostgreSQL database, in place of an SQLite file' },
    },
    timeOperations,
  )
  .version(false)
  .strict()
  .parseAsync();
