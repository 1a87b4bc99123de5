import {
  assertSchemaCompatibility,
  createPostgresBackend,
  LATEST_SCHEMA_VERSION,
  runMigrations,
  SchemaMigrationRequiredError,
  type PostgresConnection,
} from 'bullmq';

/** BullMQ's own migration alters its tables even when they are up to date, which only their owner may do. */
async function migrateIfNeeded({ pool, schema }: PostgresConnection): Promise<void> {
  const client = await pool.connect();
  try {
    const version = await assertSchemaCompatibility(client, schema).catch((error: unknown) => {
      if (error instanceof SchemaMigrationRequiredError) return 0;
      throw error;
    });
    if (version < LATEST_SCHEMA_VERSION) await runMigrations(client, schema);
  } finally {
    client.release();
  }
}

/** BullMQ's backend for PostgreSQL, which makes or updates its schema only if it must. */
export const postgresBackend: typeof createPostgresBackend = (...args) => {
  const backend = createPostgresBackend(...args);
  const { connection } = backend;
  const waitUntilReady = connection.waitUntilReady.bind(connection);
  let migrated: Promise<void> | undefined;
  connection.waitUntilReady = () => (migrated ??= migrateIfNeeded(connection)).then(waitUntilReady);
  return backend;
};
