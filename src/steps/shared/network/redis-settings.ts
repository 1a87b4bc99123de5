// What Redis input and Redis output have in common.
import type { RedisClient } from '../../../io/network/redis.js';
import { importOptional } from '../../../io/optional-packages.js';
import {
  expanded,
  fieldName,
  flag,
  integer,
  labelled,
  onlyIf,
  refused,
  required,
  text,
  type Processor,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import { nullRow, type Layout } from '../../../values/layout.js';
import { ValueError, type Row } from '../../../values/value.js';
import { requireNamed } from './fields.js';

export const packages = ['ioredis'];

export const spelling = ['true', 'false'] as const;

export const redisSettings = {
  otherPlugin: labelled('Key field', refused('keyfield', 'a step of another Redis plugin than that of Linalis')),
  host: required(expanded('hostname', { label: 'Hostname' })),
  port: required(integer('port', { label: 'Port' })),
  database: integer('base', { label: 'Base', default: 0, about: 'The number of the database.' }),
  key: text('key', { label: 'Key' }),
  keyField: onlyIf(
    flag('keyFieldCheck', { label: 'Get key from field', spelling }),
    required(fieldName('keyFieldCombo', { label: 'Key field' })),
  ),
};

type Settings = SettingsOf<typeof redisSettings>;

export const redisDifference =
  'A null key or value, and an error of the server, fail the step. Kettle drops the remaining rows without an error.';

export const redisUrl = ({ host, port, database }: Settings): string => `redis://${host}:${port}/${database}`;

export function verifyRedis({ host, port, key, keyField }: Settings): void {
  requireNamed({ server: host, port: port < 0 ? '' : undefined, key: keyField ?? key });
}

export async function startRedis(settings: Settings, step: Step): Promise<RedisClient> {
  const { RedisClient } = await importOptional(packages, () => import('../../../io/network/redis.js'));
  const client = new RedisClient(settings, step.run.undoing);
  step.onClose(() => client.close());
  return client;
}

/** Reads a key or value from its field, if it has one. */
export function fixedOrRead(fixed: string, name: string | undefined, input: Layout): (row: Row) => string {
  if (name === undefined) return () => fixed;
  const read = input.find(name).readerAs('String');
  return (row) => {
    const value = read(row);
    if (value === null) throw new ValueError(`The field "${name}" is null, which Redis cannot hold.`, name);
    return value;
  };
}

/** As in Kettle, a step that needs no field does its work once if no row comes. */
export function atLeastOnce(input: Layout, needsField: boolean, batch: (rows: Row[]) => Promise<void>): Processor {
  let hasRows = false;
  return {
    batch(rows) {
      hasRows = true;
      return batch(rows);
    },
    end: () => (hasRows || needsField ? undefined : batch([nullRow(input.size)])),
  };
}
