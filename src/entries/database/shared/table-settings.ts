import { connection, expanded } from '../../../engine/settings.js';

export const tableSettings = {
  connection: connection('connection'),
  schema: expanded('schemaname'),
  table: expanded('tablename'),
};
