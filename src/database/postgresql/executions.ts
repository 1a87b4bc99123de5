import { ByteWriter } from '../../values/byte-writer.js';
import type { Parameter } from '../encoding/parameters.js';
import { SEND_BYTES, sendIfEnough, valueOf, type Wire } from './wire.js';

const [BIND, EXECUTE] = Buffer.from('BE');
const NULL_LENGTH = -1;

/**
 * Writes the Bind and Execute messages of a pipeline. The driver makes a Buffer and a socket write of each message,
 * which takes as long as the server needs to run it.
 */
export class Executions {
  readonly #out = new ByteWriter(2 * SEND_BYTES);

  constructor(private readonly wire: Wire) {}

  /** Runs a parsed statement on the unnamed portal, with parameters and results as text. */
  add(statement: string, parameters: readonly Parameter[], limit: number): void {
    const out = this.#out;
    out.byte(BIND);
    const start = this.#int32(0);
    out.byte(0);
    out.text(statement);
    out.byte(0);
    // There are no format codes. Their count of 16 bits is written together with that of the parameters.
    this.#int32(parameters.length);
    for (const parameter of parameters) {
      const text = valueOf(parameter);
      const at = this.#int32(NULL_LENGTH);
      if (text === null) continue;
      out.text(text);
      out.view.setInt32(at, out.length - at - 4);
    }
    out.byte(0);
    out.byte(0);
    out.view.setInt32(start, out.length - start);

    out.byte(EXECUTE);
    this.#int32(9);
    out.byte(0);
    this.#int32(limit);
    if (out.length >= SEND_BYTES) this.flush();
  }

  /** Puts all that has been written before the driver's next message. */
  flush(): void {
    if (this.#out.length) this.wire.stream.write(this.#out.take());
    sendIfEnough(this.wire);
  }

  /** Gives the place at which it wrote. */
  #int32(value: number): number {
    const out = this.#out;
    out.reserve(4);
    out.view.setInt32(out.length, value);
    return (out.length += 4) - 4;
  }
}
