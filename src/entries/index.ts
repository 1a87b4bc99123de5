import type { Registry } from '../engine/catalog.js';
import type { EntryDefinition } from '../engine/define-entry.js';
import control from './control/index.js';
import database from './database/index.js';
import files from './files/index.js';
import network from './network/index.js';
import scripts from './scripts/index.js';
import xml from './xml/index.js';

export const entryRegistry: Registry<EntryDefinition> = {
  ...control,
  ...database,
  ...files,
  ...network,
  ...scripts,
  ...xml,
};
