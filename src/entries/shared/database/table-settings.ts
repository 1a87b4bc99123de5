import { connection, expanded, required } from '../../../sdk/index.js';

export const tableSettings = {
  connection: connection('connection', { label: 'Connection' }),
  schema: expanded('schemaname', { label: 'Schema name' }),
  table: required(expanded('tablename', { label: 'Table name' })),
};
