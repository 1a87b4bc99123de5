import { CFB } from '@e965/xlsx';

/** The part of the library's untyped compound files that is used here. */
export const compound = CFB as {
  read(bytes: Buffer, options: object): object;
  find(file: object, name: string): { content: Uint8Array } | null;
  write(file: object, options: object): Uint8Array;
  utils: { cfb_new(): object; cfb_add(file: object, name: string, content: Buffer): void };
};
