import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import type { parse } from 'dot-properties';
import { platform } from '../values/platform.js';
import { FileError, messageOf } from '../values/errors.js';
import { jvmProperties } from './jvm-properties.js';
import { keepSecretsIn, sealing } from './secrets.js';
import { requireValid } from '../values/invalid-bytes.js';
import { readMarkedText } from '../io/text/text-file.js';
import { existsLocally } from '../io/local-files.js';
import { Variables } from './variables.js';

/** The version whose behaviour samovar has. */
export const KETTLE_VERSION = '9.3.0.0';

export function parseProperties(text: string): Record<string, string> {
  const library = createRequire(import.meta.url)('dot-properties') as { parse: typeof parse };
  return library.parse(text) as Record<string, string>;
}

/** Java reads most of these as Latin-1. A byte order mark says that an editor saved Unicode instead. */
export function readProperties(file: string, declared = 'ISO-8859-1', bytes?: Buffer): Record<string, string> {
  const { text, encoding } = readMarkedText(file, { encoding: declared, bytes });
  const properties = parseProperties(text);
  for (const pair of Object.entries(properties)) requireValid(pair.join('='), file, encoding);
  return properties;
}

/** The -D settings in a JVM command line such as PENTAHO_DI_JAVA_OPTIONS. */
export function definesIn(options: string): Record<string, string> {
  const words = options.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const defines = words.map((word) => /^-D([^=]+)=?(.*)$/s.exec(word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2')));
  return Object.fromEntries(defines.flatMap((match) => (match ? [[match[1], match[2]]] : [])));
}

function folderOfSettings(property: (name: string) => string | undefined): string {
  return path.resolve(
    process.env.KETTLE_HOME || property('KETTLE_HOME') || property('user.home') || os.homedir(),
    '.kettle',
  );
}

/** The `.kettle` folder. */
export const settingsFolder = (): string => folderOfSettings((name) => platform.property(name));

/** A file of the working folder, or else of `folder`. */
export const settingsFile = (name: string, folder = settingsFolder()): string | undefined =>
  [path.resolve(name), path.join(folder, name)].find((file) => existsLocally(file));

/** The system properties that a JVM running Kettle starts with. */
export function builtInProperties(): Record<string, string> {
  return {
    ...jvmProperties(),
    'vfs.sftp.userDirIsRoot': 'false',
    'Internal.Kettle.Version': KETTLE_VERSION,
    'Internal.Kettle.Build.Version': KETTLE_VERSION,
    'Internal.Kettle.Build.Date': '',
    'Internal.Cluster.Size': '1',
    'Internal.Slave.Transformation.Number': '0',
    'Internal.Slave.Server.Name': 'slave-trans-name',
    'Internal.Step.CopyNr': '0',
    'Internal.Step.Name': 'step-name',
    'Internal.Step.Partition.ID': 'partition-id',
    'Internal.Step.Partition.Number': '0',
    'Internal.Step.Unique.Count': '1',
    'Internal.Step.Unique.Number': '0',
  };
}

/** The environment variables that PDI's scripts hand to the JVM as properties. */
const PASSED_ON = ['KETTLE_HOME', 'KETTLE_JNDI_ROOT', 'KETTLE_REPOSITORY', 'KETTLE_USER', 'KETTLE_PASSWORD'];

/** What a JVM's system properties would be: its own, then kettle.properties, then `defines`, each overriding the one before. */
export function systemProperties(defines: Record<string, string>): Record<string, string> {
  const file = settingsFile(
    'kettle.properties',
    folderOfSettings((name) => defines[name]),
  );
  const stored = file ? readProperties(file) : {};
  // A value that refers to a secret exposes it, so the secrets must be registered before any value is expanded.
  sealing(() => keepSecretsIn(Object.entries(stored)));
  const references = new Variables(Object.entries(stored));
  try {
    for (const name in stored) stored[name] = references.expand(stored[name]);
  } catch (error) {
    throw new FileError({ file: file ?? '' }, messageOf(error));
  }
  const passedOn = PASSED_ON.flatMap((name) => (process.env[name] ? [[name, process.env[name]] as const] : []));
  return { ...builtInProperties(), ...stored, ...Object.fromEntries(passedOn), ...defines };
}
