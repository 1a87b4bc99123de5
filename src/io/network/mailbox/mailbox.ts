// What IMAP, POP3 and mbox files have in common.
import type { Address, Login } from '../connection.js';

export interface MailServer extends Address, Login {
  isEncrypted: boolean;
  /** For IMAP: the user whose mail the login reads. */
  actsAs?: string;
}

export interface StoredMail {
  /** Its place in the folder, from 1. */
  number: number;
  size: number;
  /** Only IMAP has flags, such as `\Seen`, and the time of receipt. */
  flags?: ReadonlySet<string>;
  received?: number;
  /** Its source. With `headersOnly`, the body may be left out. */
  read(headersOnly?: boolean): Promise<Buffer>;
  markSeen?(): Promise<void>;
  remove?(): Promise<void>;
  moveTo?(folder: string): Promise<void>;
}

/** A part of a mail that must hold a text in any case, or must not. */
export interface TextTerm {
  part: 'from' | 'to' | 'subject' | 'body';
  text: string;
  isNegated: boolean;
}

export interface MailQuery {
  /** A path with slashes. */
  folder: string;
  /** The numbers of the first and last mail to look at. */
  first: number;
  last: number;
  terms: readonly TextTerm[];
  flags: Partial<Record<'recent' | 'seen' | 'flagged' | 'draft', boolean>>;
}

export interface Mailbox {
  /** Whether `mails` applies the query's terms. Otherwise the caller must. */
  readonly searches: boolean;
  mails(query: MailQuery): AsyncIterable<StoredMail> | Iterable<StoredMail>;
  /** The folders at any depth in a folder, or all if that is ''. */
  subfolders?(folder: string): Promise<string[]>;
  requireFolder?(folder: string, creates: boolean): Promise<void>;
  /** Logs out, which is when POP3 deletes mail. */
  end(): Promise<void>;
  /** Drops the connection. */
  close(): void;
}

export const INBOX = 'INBOX';
