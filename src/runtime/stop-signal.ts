import { setMaxListeners } from 'node:events';
import { Stopped } from '../sdk/stopping.js';

/** An `AbortSignal` that is made only when someone asks for it. Making one is a fair part of the time of a small run. */
export class StopSignal {
  #controller: AbortController | undefined;
  #hasFired = false;

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      setMaxListeners(0, this.#controller.signal);
      if (this.#hasFired) this.fire();
    }
    return this.#controller.signal;
  }

  fire(): void {
    this.#hasFired = true;
    this.#controller?.abort(new Stopped());
  }
}
