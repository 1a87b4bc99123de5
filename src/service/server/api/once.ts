import { createHash } from 'node:crypto';
import { HOUR } from '../../../values/zone.js';

/** Makes a request that is sent twice, as by a double click, take effect once. Both get the same reply. */
export class Once<Reply> {
  readonly #replies = new Map<string, Promise<Reply>>();

  /** Requests are the same if they have a key and are equal. One that has failed may be sent again. */
  run(user: string, request: { key?: string }, work: () => Promise<Reply>): Promise<Reply> {
    if (!request.key) return work();
    const id = createHash('sha256')
      .update(JSON.stringify([user, request]))
      .digest('hex');
    let reply = this.#replies.get(id);
    if (!reply) {
      reply = work();
      this.#replies.set(id, reply);
      const forget = (): unknown => this.#replies.delete(id);
      reply.then(() => setTimeout(forget, HOUR).unref(), forget);
    }
    return reply;
  }
}
