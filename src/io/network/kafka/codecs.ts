// KafkaJS has only gzip. Which other codec a topic needs shows in its messages, so each is loaded at the first of them.
import { createRequire } from 'node:module';
import kafkajs from 'kafkajs';
import { importOptional } from '../../optional-packages.js';

const { CompressionCodecs, CompressionTypes } = kafkajs;
const require = createRequire(import.meta.url);

type Decompress = (bytes: Buffer) => Uint8Array | Promise<Uint8Array>;

/** These packages have no types. */
const load = <T>(name: string): Promise<T> => importOptional([name], () => Promise.resolve(require(name) as T));

const loaders: Record<'Snappy' | 'LZ4' | 'ZSTD', () => Promise<Decompress>> = {
  Snappy: async () => (await load<() => { decompress: Decompress }>('kafkajs-snappy'))().decompress,
  LZ4: async () => (await load<{ decompress: Decompress }>('lz4js')).decompress,
  async ZSTD() {
    const { loadZstd, unzstd } = await import('../../streams/zstd.js');
    await loadZstd();
    return (bytes) => Buffer.concat([...unzstd(bytes, () => new Error('A batch of messages cannot be unpacked.'))]);
  },
};

export function addCodecs(): void {
  for (const name of Object.keys(loaders) as (keyof typeof loaders)[]) {
    let loading: Promise<Decompress> | undefined;
    const decompress = async (bytes: Buffer): Promise<Buffer> =>
      Buffer.from(await (await (loading ??= loaders[name]()))(bytes));
    CompressionCodecs[CompressionTypes[name]] = () => ({ decompress });
  }
}
