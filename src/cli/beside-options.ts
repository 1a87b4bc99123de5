import { repeatable } from './project-options.js';

/** The options of `run --beside`. */
export const besideOptions = {
  beside: { type: 'string', describe: 'Run on this PDI install too, away from real targets, and compare' },
  throwaway: {
    ...repeatable,
    implies: 'beside',
    describe: 'Give a connection throwaway databases: NAME or NAME=SETUP.sql',
  },
  'kettle-db': { ...repeatable, implies: 'beside', describe: "Kettle's test database for a connection: NAME=URL" },
  'samovar-db': { ...repeatable, implies: 'beside', describe: "samovar's test database for a connection: NAME=URL" },
  ignore: { ...repeatable, implies: 'beside', describe: 'A file, table or column that --beside does not compare' },
} as const;
