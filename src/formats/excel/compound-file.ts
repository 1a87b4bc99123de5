import cfb, { type CFB$Container } from 'cfb';
import { asBuffer } from '../../values/byte-writer.js';

/** Microsoft's container of named streams. It holds an .xls workbook, or an encrypted .xlsx workbook. */
export class CompoundFile {
  readonly #container: CFB$Container;

  /** Without bytes, the file starts empty. */
  constructor(bytes?: Buffer) {
    this.#container = bytes ? cfb.parse(bytes) : cfb.utils.cfb_new();
  }

  /** A name that starts with a slash matches only at the top level. Case is ignored. */
  stream(name: string): Buffer | undefined {
    const content = cfb.find(this.#container, name)?.content;
    return Array.isArray(content) ? Buffer.from(content) : content && asBuffer(content);
  }

  setStream(name: string, content: Buffer): void {
    cfb.utils.cfb_add(this.#container, name, content);
  }

  toBytes(): Uint8Array {
    return cfb.write(this.#container, { type: 'buffer' }) as Uint8Array;
  }
}
