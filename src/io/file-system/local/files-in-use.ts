// On Windows, a program that has a file open can keep all others from writing, moving or removing it.
import fs from 'node:fs';

/** Virus scanners and indexers open each new file for a moment. */
const PATIENCE_MILLIS = 2000;
const PAUSE_MILLIS = 50;

/** Does some work on a file, and on Windows tries again while the file seems to be in use. */
export function onceNotInUse<T>(work: () => T): T {
  if (process.platform !== 'win32') return work();
  for (let waited = 0; ; waited += PAUSE_MILLIS) {
    try {
      return work();
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      if (waited < PATIENCE_MILLIS && ['EBUSY', 'EPERM', 'EACCES'].includes(code))
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MILLIS);
      else throw code === 'EBUSY' ? new Error('Another program has it open.', { cause: error }) : error;
    }
  }
}

/** Throws unless an existing file can be written. On Windows, only opening it shows that. */
export function requireWritable(file: string): void {
  fs.accessSync(file, fs.constants.W_OK);
  if (process.platform === 'win32') fs.closeSync(onceNotInUse(() => fs.openSync(file, fs.constants.O_WRONLY)));
}
