import os from 'node:os';
import { platform } from '../../values/platform.js';

/** The folder for temporary files. */
export const temporaryFolder = (): string => platform.property('java.io.tmpdir') || os.tmpdir();

/** A part of a file name that no other run will pick. */
export const uniqueSuffix = (): string => `${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
