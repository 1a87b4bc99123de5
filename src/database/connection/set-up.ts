import type { Reuse, Session } from '../session.js';

/** Runs a new session's first statements, and closes it if one fails. With `reset`, the session can be used again. */
export async function setUp(
  session: Session,
  statements: readonly (string | (() => Promise<void>))[],
  reset?: Reuse['reset'],
): Promise<Session> {
  async function runAll(): Promise<void> {
    for (const sql of statements) await (typeof sql === 'string' ? session.run({ sql }) : sql());
  }
  try {
    await runAll();
  } catch (error) {
    await session.close();
    throw error;
  }
  session.reuse = reset && { reset, setUp: runAll };
  return session;
}
