// Connection strings that lead through Debian's ODBC drivers to the servers of the tests.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import koffi from 'koffi';
import { environmentUnder, findProgram } from './programs.js';

const drivers = { postgresql: 'psqlodbcw.so', mysql: 'libmaodbc.so', sqlite: 'libsqlite3odbc.so' };

/** The variables with which a command finds the driver manager. */
export const odbcEnvironment = () => environmentUnder(findProgram('odbc').root);

/**
 * This process cannot change where it looks for libraries, but finds those that it has loaded. Each round loads the
 * ones whose own libraries are there.
 */
function loadUnpackedLibraries() {
  const folders = odbcEnvironment().LD_LIBRARY_PATH?.split(path.delimiter) ?? [];
  const files = folders
    .filter((folder) => folder.endsWith('-linux-gnu'))
    .flatMap((folder) => readdirSync(folder).map((name) => path.join(folder, name)));
  const loaded = new Map();
  for (let before = -1; before < loaded.size;) {
    before = loaded.size;
    for (const file of files.filter((each) => /\.so\.\d+$/.test(each) && !loaded.has(each))) {
      try {
        loaded.set(file, koffi.load(file));
      } catch {
        // It is tried again in the next round.
      }
    }
  }
  return loaded;
}

/** They are kept, since a library is unloaded when it is collected. */
let libraries;

/** The connection string for the database of a `postgresql://`, `mysql://` or `sqlite:` URL. */
export function odbcString(url) {
  libraries ??= loadUnpackedLibraries();
  const { protocol, hostname, port, pathname, username, password } = new URL(url);
  const driver = `Driver=${path.join(path.dirname(findProgram('odbc').file), drivers[protocol.slice(0, -1)])}`;
  if (protocol === 'sqlite:') return `${driver};Database=${pathname}`;
  return `${driver};Server=${hostname};Port=${port};Database=${pathname.slice(1)};UID=${username};PWD=${password}`;
}
