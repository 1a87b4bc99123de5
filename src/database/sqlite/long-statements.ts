/** A step of a query plan. */
export interface PlanStep {
  id: number;
  parent: number;
  detail: string;
}

/** Whether a plan has recursion, or reads a whole table for each row of another. */
export function mayNeverEnd(plan: readonly PlanStep[]): boolean {
  const isRepeated = ({ id, parent }: PlanStep): boolean =>
    plan.some((other) =>
      other.id === parent
        ? other.detail.startsWith('CORRELATED') || isRepeated(other)
        : other.parent === parent && other.id < id && /^(SCAN|SEARCH) /.test(other.detail),
    );
  const isScan = ({ detail }: PlanStep): boolean => /^SCAN (?!(\d+ )?CONSTANT ROW)/.test(detail);
  return plan.some((step) => step.detail === 'RECURSIVE STEP' || (isScan(step) && isRepeated(step)));
}

/**
 * `before` is called before a statement that may never end. The process's signal handling sets it, since no listener
 * can run during such a statement.
 */
export const longStatements: { before?: () => void } = {};
