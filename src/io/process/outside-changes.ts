/**
 * Counts the things done by this process whose effects it does not know, such as the programs that it has run. What was
 * learnt of the outside is out of date once the count has changed.
 */
export const outsideChanges = { count: 0 };
