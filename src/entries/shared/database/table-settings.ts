import { connection, expanded, required } from '../../../sdk/index.js';

export const tableSettings = {
  connection: connection('connection'),
  schema: expanded('schemaname'),
  table: required(expanded('tablename')),
};
