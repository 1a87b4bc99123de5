import { ZSTDDecoder } from 'zstddec/stream';

const decoder = new ZSTDDecoder();

/** This must have finished before `unzstd` is called. */
export const loadZstd = (): Promise<void> => decoder.init();

/** Unpacks Zstandard data a chunk at a time. `damaged` makes the error for data that cannot be unpacked. */
export function* unzstd(packed: Uint8Array, damaged: () => Error): Generator<Uint8Array> {
  for (const chunk of decoder.decodeStreaming([packed])) {
    // After an error, the decoder gives empty chunks for ever.
    if (!chunk.length) throw damaged();
    yield chunk;
  }
}
