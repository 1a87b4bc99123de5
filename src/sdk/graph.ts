/** The step copies from which hops lead to a step, directly or not. The search stops before any that `isClosed`. */
export function stepsBefore<Node extends { inputHops: readonly { from: Node }[] }>(
  step: Node,
  isClosed?: (step: Node) => boolean,
): Set<Node> {
  const found = new Set([step]);
  for (const { inputHops } of found) {
    for (const { from } of inputHops) if (!isClosed?.(from)) found.add(from);
  }
  found.delete(step);
  return found;
}
