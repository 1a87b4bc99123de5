import { connection, expanded, required } from '../../../engine/settings.js';

export const tableSettings = {
  connection: connection('connection'),
  schema: expanded('schemaname'),
  table: required(expanded('tablename')),
};
