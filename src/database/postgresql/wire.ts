import type pg from 'pg';
import type { Parameter } from '../encoding/parameters.js';

/**
 * The methods of pg.Connection through which a Submittable sends protocol messages. The driver's typings leave some
 * out, and get others wrong.
 */
export interface Wire extends Pick<pg.Connection, 'stream'> {
  query(text: string): void;
  parse(message: { name?: string; text: string; types: number[] }): void;
  bind(message: { values: (string | Buffer | null)[] }): void;
  describe(message: { type: 'P' | 'S'; name?: string }): void;
  execute(message?: { rows: number }): void;
  close(message: { type: 'S'; name: string }): void;
  sync(): void;
  sendCopyFromChunk(bytes: Buffer): void;
  endCopyFrom(): void;
  sendCopyFail(reason: string): void;
}

/** One round trip: what is sent, and the handlers of the server's replies. */
export interface Exchange {
  /** `isIdle` is whether no transaction is open. */
  send(wire: Wire, isIdle: boolean): void;
  /** The data of a COPY FROM STDIN. */
  chunks?: Iterable<Buffer>;
  /** Whether it applies `currentSchema` and `readOnly` itself. */
  isInScope?: boolean;
  described(fields: pg.FieldDef[]): void;
  rows(chunk: Buffer): void;
  /** Gets the command's tag, or '' if the command was stopped by its limit. */
  completed(tag: string): void;
}

export const valueOf = ({ type, text }: Parameter): string | null =>
  type === 'binary' && text !== null ? `\\x${text}` : text;

export const countOf = (tag: string): number => Number(tag.slice(tag.lastIndexOf(' ') + 1)) || 0;

export const SEND_BYTES = 1 << 14;

/** Sends the messages that wait if they are worth a packet, so that the server works while the rest are made. */
export function sendIfEnough({ stream }: Wire): void {
  if (stream.writableLength < SEND_BYTES) return;
  stream.uncork();
  stream.cork();
}
