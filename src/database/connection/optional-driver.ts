import { createRequire } from 'node:module';
import { attempt } from '../../values/errors.js';

/** The drivers that are not installed with samovar, by dialect. */
export const drivers = { 'SQL Server': 'tedious@19.2.2', Oracle: 'oracledb@26.0.0' };

export const isInstalled = (driver: string): boolean =>
  attempt(() => createRequire(import.meta.url).resolve(driver.split('@')[0])) !== undefined;

export const installAdvice = (driver: string): string =>
  `The driver is not installed. Run "npm install ${driver}" where samovar is installed.`;

/** Waits for the import of such a driver, and says how to install it if it is missing. */
export function optionalDriver<T>(driver: string, importing: Promise<T>): Promise<T> {
  return importing.catch((cause: unknown) => {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    throw new Error(installAdvice(driver), { cause });
  });
}
