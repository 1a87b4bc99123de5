import type { Session } from '../session.js';

/** Runs a new session's first statements, and closes it if one fails. */
export async function setUp(
  session: Session,
  statements: readonly (string | (() => Promise<void>))[],
): Promise<Session> {
  try {
    for (const sql of statements) await (typeof sql === 'string' ? session.run({ sql }) : sql());
  } catch (error) {
    await session.close();
    throw error;
  }
  return session;
}
