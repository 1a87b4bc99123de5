import { connection, expanded, required } from '../../../sdk/index.js';

export const tableSettings = {
  connection: connection('connection', { label: 'Connection' }),
  schema: expanded('schemaname', { label: 'Schema name', names: 'schema' }),
  table: required(expanded('tablename', { label: 'Table name', names: 'table' })),
};
