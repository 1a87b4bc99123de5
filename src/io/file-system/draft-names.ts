import fs from 'node:fs';
import os from 'node:os';
import { attempt } from '../../values/errors.js';
import { stringHash } from '../../values/hash.js';
import { uniqueSuffix } from '../process/temporary.js';

const DRAFT_NAME = /^\..*\.samovar-([\da-z]+)-(\d+)-[\da-z]*\.part$/s;

let cachedHostId: string | undefined;

function linuxNamespace(): string {
  return fs.readFileSync('/proc/sys/kernel/random/boot_id', 'latin1') + fs.readlinkSync('/proc/self/ns/pid');
}

/** Identifies the machine, or the container on it, in which process ids mean the same as they do here. */
function hostId(): string {
  if (cachedHostId === undefined) {
    const namespace = process.platform === 'linux' ? (attempt(linuxNamespace) ?? uniqueSuffix()) : '';
    cachedHostId = (stringHash(os.hostname() + namespace) >>> 0).toString(36);
  }
  return cachedHostId;
}

/** The name under which a file is written until it is whole. It tells which process writes the file. */
export const draftName = (name: string): string => `.${name.slice(0, 60)}.samovar-${hostId()}-${uniqueSuffix()}.part`;

export const isDraftName = (name: string): boolean => name.endsWith('.part') && DRAFT_NAME.test(name);

/** The id of the process that writes a draft, if it runs on this host. */
export function localWriterOf(name: string): number | undefined {
  const [, writerHost, pid] = DRAFT_NAME.exec(name) ?? [];
  return writerHost === hostId() ? Number(pid) : undefined;
}
