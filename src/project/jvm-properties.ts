import os from 'node:os';
import path from 'node:path';
import { systemLocale } from '../values/locale.js';
import { attempt } from '../values/errors.js';
import { systemEncoding } from './system-encoding.js';
import { systemZoneId } from './system-zone.js';

const SYSTEM_NAMES: Partial<Record<string, string>> = { darwin: 'Mac OS X', win32: 'Windows' };
const ARCHITECTURES: Partial<Record<string, string>> = {
  arm64: 'aarch64',
  ia32: 'x86',
  x64: process.platform === 'darwin' ? 'x86_64' : 'amd64',
};

/** The version of Java whose behaviour samovar has. */
const JAVA_VERSION = '17';

/** The system properties that any JVM on this machine would have, apart from those that name its own files. */
export function jvmProperties(): Record<string, string> {
  const { language, country } = systemLocale();
  return {
    'user.home': os.homedir(),
    'user.dir': process.cwd(),
    'user.name': userName(),
    'user.language': language,
    'user.country': country,
    'user.timezone': systemZoneId(),
    'os.name': SYSTEM_NAMES[process.platform] ?? os.type(),
    'os.arch': ARCHITECTURES[process.arch] ?? process.arch,
    'os.version': os.release(),
    'sun.arch.data.model': process.arch === 'arm' || process.arch === 'ia32' ? '32' : '64',
    'sun.cpu.endian': os.endianness() === 'LE' ? 'little' : 'big',
    'file.encoding': systemEncoding(),
    'native.encoding': systemEncoding(),
    'sun.jnu.encoding': 'UTF-8',
    'file.separator': path.sep,
    'path.separator': path.delimiter,
    'line.separator': os.EOL,
    // On Windows it ends in a separator, and files that were made there rely on that.
    'java.io.tmpdir': process.platform === 'win32' ? path.join(os.tmpdir(), path.sep) : os.tmpdir(),
    'java.version': JAVA_VERSION,
    'java.runtime.version': JAVA_VERSION,
    'java.specification.version': JAVA_VERSION,
    'java.vm.specification.version': JAVA_VERSION,
    'java.vm.name': 'samovar',
    'java.vendor': 'samovar',
  };
}

/** The account's own name: cron and containers often leave `USER` unset. */
export function userName(): string {
  return attempt(() => os.userInfo().username) ?? process.env.USER ?? process.env.LOGNAME ?? '?';
}
