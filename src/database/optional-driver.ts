/** Waits for the import of a driver that is not installed with samovar. */
export function optionalDriver<T>(name: string, importing: Promise<T>): Promise<T> {
  return importing.catch((cause: unknown) => {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    throw new Error(`The driver is not installed. Run "npm install ${name}" where samovar is installed.`, { cause });
  });
}
