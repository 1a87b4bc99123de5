import type { Result } from '../sdk/result.js';

/** A walk's result, and the parallel branches that it ended by launching. */
export interface Ending<Branch> {
  result: Result;
  branches: Branch[];
}

/**
 * Walks branches at once, and adds their results to the one that they follow, in the order of their hops. A branch that
 * ends in more branches gives its place to them instead of waiting, so a loop through a parallel entry stays flat.
 */
export function join<Branch>(
  first: Ending<Branch>,
  walk: (branch: Branch) => Promise<Ending<Branch>>,
): Promise<Result> {
  const places: { result?: Result }[] = [];
  return new Promise((resolve, reject) => {
    function endBranch(place: object, { result, branches }: Ending<Branch>): void {
      const opened = branches.map(() => ({}));
      places.splice(places.indexOf(place), 1, { result }, ...opened);
      for (let i = places.length - 1; i > 0; i--) {
        const earlier = places[i - 1].result;
        const later = places[i].result;
        if (!earlier || !later) continue;
        earlier.add(later);
        places.splice(i, 1);
      }
      if (places.length === 1) resolve(first.result);
      branches.forEach((branch, i) => void walk(branch).then((ending) => endBranch(opened[i], ending), reject));
    }
    places.push({});
    endBranch(places[0], first);
  });
}
