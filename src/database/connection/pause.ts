import type { FlowControl } from '../session.js';

/** The flow control of a session that asks for each chunk of rows itself. */
export class Pause implements FlowControl {
  #ended: Promise<void> | undefined;
  #end: (() => void) | undefined;

  pause(): void {
    this.#ended ??= new Promise((resolve) => (this.#end = resolve));
  }

  resume(): void {
    this.#ended = undefined;
    this.#end?.();
  }

  /** Resolves when more rows are wanted. */
  async over(): Promise<void> {
    await this.#ended;
  }
}
