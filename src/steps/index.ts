import type { Registry } from '../engine/catalog.js';
import type { StepDefinition } from '../engine/define-step.js';
import basic from './basic/index.js';
import capture from './capture/index.js';
import database from './database/index.js';
import fields from './fields/index.js';
import flow from './flow/index.js';
import formats from './formats/index.js';
import nested from './nested/index.js';
import network from './network/index.js';
import rows from './rows/index.js';
import scripts from './scripts/index.js';
import sql from './sql/index.js';
import text from './text/index.js';

export const stepRegistry: Registry<StepDefinition> = {
  ...basic,
  ...capture,
  ...database,
  ...fields,
  ...flow,
  ...formats,
  ...nested,
  ...network,
  ...rows,
  ...scripts,
  ...sql,
  ...text,
};
