import { defineStep, newField, readsUrl, required } from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import { field } from '../../values/field.js';
import { fieldDecoder, invalidTextDifference } from '../shared/network/decoding.js';
import { requireNamed } from '../shared/network/fields.js';
import {
  atLeastOnce,
  fixedOrRead,
  packages,
  redisDifference,
  redisSettings,
  redisUrl,
  startRedis,
  verifyRedis,
} from '../shared/network/redis-settings.js';

export default defineStep({
  type: 'RedisInput',
  name: 'Redis input',
  kind: 'transform',
  summary: "Adds the value of a key to each row, or null if there is no such key. It is the step of Linalis's plugin.",
  differences: [redisDifference, invalidTextDifference],
  settings: {
    ...redisSettings,
    valueField: required(newField('valueField', { label: 'Value field', about: 'It replaces a field of its name.' })),
  },
  packages,
  effects: (settings) => [readsUrl(redisUrl(settings))],
  flow: () => ({ decides: [] }),
  verify(settings) {
    verifyRedis(settings);
    requireNamed({ 'value field': settings.valueField });
  },
  start: ({ settings, step }) => startRedis(settings, step),
  layout({ settings: { valueField }, input }) {
    const value = field(valueField, 'String');
    return input.has(valueField) ? input.change(valueField, () => value) : input.add(value);
  },
  create({ settings: { key, keyField, valueField }, input, output, started: redis, step }) {
    const keyOf = fixedOrRead(key, keyField, input);
    const index = output.indexOf(valueField);
    const decode = fieldDecoder(step, index);
    const utf8 = charsetNamed('UTF-8');
    return atLeastOnce(input, keyField !== undefined, async (rows) => {
      const values = await redis.get(rows.map(keyOf));
      for (const [i, value] of values.entries()) {
        rows[i][index] = value && decode(value, utf8);
        step.put(rows[i]);
      }
    });
  },
});
