import { recordChunks, type Chunks } from '../../io/streams/chunks.js';
import { messageOf } from '../../values/errors.js';
import { parseSchema, type AvroType } from './avro-types.js';
import { binaryValues, blocksOf, MAGIC } from './container.js';

export { parseSchema };
export { avroRows } from './paths.js';
export { valuePaths } from './value-paths.js';

/** `any` is a container if it starts as one, and otherwise binary. */
export type Encoding = 'container' | 'binary' | 'json' | 'any';

export interface Records {
  type: AvroType;
  values: unknown[];
}

/** With a `reader` schema, the records are changed to fit it, by Avro's rules. */
async function* containerRecords(chunks: Chunks, reader: AvroType | undefined): AsyncGenerator<Records> {
  let type: AvroType | undefined;
  let resolver: ReturnType<AvroType['createResolver']> | undefined;
  for await (const { count, bytes, schema } of blocksOf(chunks)) {
    if (!type) {
      const writer = parseSchema(schema);
      type = reader ?? writer;
      resolver = reader?.createResolver(writer);
    }
    const values: unknown[] = [];
    for (let at = 0; values.length < count;) {
      const decoded = type.decode(bytes, at, resolver);
      if (decoded.offset < 0) throw new Error('A block has fewer records than it says.');
      values.push(decoded.value);
      at = decoded.offset;
    }
    yield { type, values };
  }
}

/** Where each whole object or array ends in JSON that has several after each other. */
function jsonEnds(bytes: Buffer): number[] {
  const ends: number[] = [];
  const text = bytes.toString('latin1');
  let depth = 0;
  let isInString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '\\') at++;
    else if (character === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) ends.push(at + 1);
  }
  return ends;
}

async function* jsonValues(chunks: Chunks, type: AvroType): AsyncGenerator<unknown[]> {
  for await (const bytes of recordChunks(chunks, (held) => jsonEnds(held).at(-1) ?? 0)) {
    const ends = [...jsonEnds(bytes), bytes.length];
    const texts = ends.map((end, i) => bytes.toString('utf8', i && ends[i - 1], end).trim()).filter(Boolean);
    yield texts.map((text): unknown => {
      try {
        return type.fromString(text);
      } catch (error) {
        throw new Error(`The JSON does not fit the schema: ${messageOf(error)}`, { cause: error });
      }
    });
  }
}

/** The records of a file or a field, in groups. */
export async function* avroRecords(
  chunks: Chunks,
  encoding: Encoding,
  schema: AvroType | undefined,
): AsyncGenerator<Records> {
  const source = recordChunks(chunks, ({ length }) => (length < MAGIC.length ? 0 : length));
  try {
    const first = await source.next();
    const start = first.done ? Buffer.alloc(0) : first.value;
    async function* all(): AsyncGenerator<Buffer> {
      yield start;
      yield* source;
    }

    const isContainer = encoding !== 'binary' && MAGIC.equals(start.subarray(0, MAGIC.length));
    if (isContainer) {
      yield* containerRecords(all(), schema);
      return;
    }
    if (encoding === 'container') throw new Error('It is not an Avro container file.');
    if (!schema) throw new Error('It has no schema of its own, and none is given.');
    const groups = encoding === 'json' ? jsonValues(all(), schema) : binaryValues(all(), () => schema);
    for await (const values of groups) yield { type: schema, values };
  } finally {
    await source.return(undefined);
  }
}
