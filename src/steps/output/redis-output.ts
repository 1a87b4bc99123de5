import {
  defineStep,
  fieldName,
  flag,
  fromSettings,
  integer,
  onlyIf,
  required,
  text,
  writesUrl,
} from '../../sdk/index.js';
import { requireNamed } from '../shared/network/fields.js';
import {
  atLeastOnce,
  fixedOrRead,
  packages,
  redisDifference,
  redisSettings,
  redisUrl,
  spelling,
  startRedis,
  verifyRedis,
} from '../shared/network/redis-settings.js';

export default defineStep({
  type: 'RedisOutput',
  name: 'Redis output',
  kind: 'sink',
  summary: "Sets a key to a value for each row, and then passes the row on. It is the step of Linalis's plugin.",
  differences: [redisDifference, 'The keys go to the chosen database. With a pipeline, Kettle writes to database 0.'],
  settings: {
    ...redisSettings,
    value: text('value', { label: 'Value' }),
    valueField: onlyIf(
      flag('valueFieldCheck', { label: 'Get value from field', spelling }),
      required(fieldName('valueFieldCombo', { label: 'Value field' })),
    ),
    pipelineSize: integer('pipelineSize', {
      label: 'Pipeline size',
      default: 1,
      about: 'Whatever it is, the rows that are waiting are sent together.',
    }),
  },
  packages,
  effects: (settings) => [writesUrl(redisUrl(settings))],
  flow: fromSettings,
  keepsLazy: true,
  verify(settings) {
    verifyRedis(settings);
    requireNamed({ value: settings.valueField ?? settings.value });
  },
  start: ({ settings, step }) => startRedis(settings, step),
  create({ settings: { key, keyField, value, valueField }, input, started: redis, step }) {
    const keyOf = fixedOrRead(key, keyField, input);
    const valueOf = fixedOrRead(value, valueField, input);
    return atLeastOnce(input, (keyField ?? valueField) !== undefined, async (rows) => {
      await redis.set(rows.map((row) => [keyOf(row), valueOf(row)]));
      for (const row of rows) step.put(row);
    });
  },
});
