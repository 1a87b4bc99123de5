/** Marks invalid bytes in decoded text. Valid bytes never give half a surrogate pair. */
export const INVALID = '\udc80';

/** Decodes a stream. A character that is split between two chunks comes with the second. */
export interface Decoder {
  write(bytes: Buffer): string;
  end(): string | undefined;
}

/** Called with each character that an encoding lacks. */
export type OnLacking = (character: string) => void;

export interface Codec {
  /** Gives `INVALID` for bytes that are not a character, and keeps a byte order mark. */
  decoder: () => Decoder;
  /** As in Java, a character that the encoding lacks becomes a question mark. */
  encode: (text: string, onLacking?: OnLacking) => Buffer;
}

const NO_BYTES = Buffer.alloc(0);

/** A decoder made of a function that gives the text of the whole characters in some bytes, and their length. */
export function streamDecoder(decodeWhole: (bytes: Buffer, isLast: boolean) => [string, number]): Decoder {
  let rest: Buffer = NO_BYTES;
  return {
    write(chunk) {
      const bytes = rest.length ? Buffer.concat([rest, chunk]) : chunk;
      const [text, length] = decodeWhole(bytes, false);
      rest = length < bytes.length ? bytes.subarray(length) : NO_BYTES;
      return text;
    },
    end: () => (rest.length ? decodeWhole(rest, true)[0] : ''),
  };
}
