import { randomBytes } from 'node:crypto';
import { choice, defineStep, flag, fromSettings, integer, list, newField, required, text } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import type { Row } from '../../values/value.js';
import { textField } from '../shared/file-fields.js';

const lengths = { DES: [56], DESede: [112, 168], AES: [128, 192, 256] };

/** In a DES key, the last bit of each byte makes the number of ones odd. */
const withParity = (byte: number): number =>
  byte ^ (1 - ([...byte.toString(2)].filter((bit) => bit === '1').length % 2));

function newKey(algorithm: keyof typeof lengths, bits: number): Buffer {
  if (algorithm === 'AES') return randomBytes(bits / 8);
  const bytes = Buffer.from(randomBytes(bits / 7).map(withParity));
  // Triple DES with two keys uses the first one again.
  return bits === 112 ? Buffer.concat([bytes, bytes.subarray(0, 8)]) : bytes;
}

export default defineStep({
  type: 'SecretKeyGenerator',
  name: 'Secret key generator',
  kind: 'transform',
  summary:
    'Makes random keys for DES, triple DES and AES. As in Kettle, it joins them to its first input row and reads no other.',
  settings: {
    keys: required(
      list(
        'fields/field',
        {
          algorithm: choice('algorithm', ['DES', 'DESede', 'AES'], { label: 'Algorithm' }),
          scheme: text('scheme', { label: 'Scheme', about: 'It makes no difference to a key.' }),
          bits: integer('secretKeyLen', { label: 'Key length' }),
          count: integer('secretKeyCount', { label: 'How many' }),
        },
        { label: 'Secret keys' },
      ),
    ),
    keyField: required(newField('secretKeyFieldName', { label: 'Secret key fieldname' })),
    algorithmField: newField('algorithmFieldName', { label: 'Algorithm fieldname' }),
    lengthField: newField('secretKeyLengthFieldName', { label: 'Key length fieldname' }),
    isBinary: flag('outputKeyInBinary', { label: 'Output key as binary' }),
  },
  flow: fromSettings,
  layout: ({ settings: { keyField, algorithmField, lengthField, isBinary }, input }) =>
    input.add(
      field(keyField, isBinary ? 'Binary' : 'String'),
      ...textField(algorithmField),
      ...(lengthField ? [field(lengthField, 'Integer')] : []),
    ),
  start({ settings }) {
    for (const { algorithm, bits, count } of settings.keys) {
      if (!lengths[algorithm].includes(bits))
        throw new Error(`A key for ${algorithm} has ${lengths[algorithm].join(' or ')} bits.`);
      if (count < 0) throw new Error(`The number of keys for ${algorithm} is missing.`);
    }
  },
  create({ settings: { keys, algorithmField, lengthField, isBinary }, step }) {
    function* rowsAfter(first: Row): Generator<Row> {
      for (const { algorithm, bits, count } of keys) {
        for (let i = 0; i < count; i++) {
          const key = newKey(algorithm, bits);
          step.counters.read++;
          yield [
            ...first,
            isBinary ? key : key.toString('hex'),
            ...(algorithmField ? [algorithm] : []),
            ...(lengthField ? [bits] : []),
          ];
        }
      }
    }
    return {
      async run() {
        const first = step.input.isConnected ? (await step.input.read())?.[0] : [];
        if (first) await step.send(rowsAfter(first));
      },
    };
  },
});
