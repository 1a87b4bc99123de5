import type { Route } from '../planner/planned-step.js';
import { materialized } from '../values/field.js';
import { javaHash } from '../values/hash.js';
import type { Layout } from '../values/layout.js';
import type { Long, Row } from '../values/value.js';

/** Where a step's rows go: a hop on the main thread, and the next step itself within a parallel segment. */
export interface Destination {
  announce(layout: Layout): void;
  push(rows: Row[]): void;
}

/** Hands a batch to destinations, and returns how many rows Kettle counts as written. */
export type Router = (rows: Row[]) => number;

export function router(routes: readonly Route<Destination>[], distributes: boolean, layout: Layout): Router {
  const hops = routes.flatMap((route) => route.hops);
  if (!hops.length) return (rows) => rows.length;
  if (routes.some((route) => route.partitioning)) return toEach(routes.map((route) => partitioner(route, layout)));
  return distributes ? distributor(hops) : copier(hops);
}

/** Each router gets rows of its own: the last takes the originals, and the others get copies. */
function toEach(routers: Router[]): Router {
  const last = routers.length - 1;
  return (rows) =>
    routers.reduce((written, route, i) => written + route(i < last ? rows.map((row) => row.slice()) : rows), 0);
}

const copier = (hops: Destination[]): Router => toEach(hops.map((hop) => distributor([hop])));

function distributor(hops: Destination[]): Router {
  let turn = 0;
  return splitter(hops, () => turn++ % hops.length);
}

function splitter(hops: Destination[], placeOf: (row: Row) => number): Router {
  return (rows) => {
    if (hops.length === 1) {
      hops[0].push(rows);
      return rows.length;
    }
    const shares = hops.map((): Row[] => []);
    for (const row of rows) shares[placeOf(row)].push(row);
    for (const [i, share] of shares.entries()) if (share.length) hops[i].push(share);
    return rows.length;
  };
}

function partitioner({ hops, partitioning }: Route<Destination>, layout: Layout): Router {
  if (!partitioning) return distributor(hops);
  if (partitioning.method === 'Mirror') {
    const copy = copier(hops);
    return (rows) => {
      copy(rows);
      // Kettle does not count mirrored rows.
      return 0;
    };
  }

  const column = layout.find(partitioning.field);
  const read = column.reader();
  const field = materialized(column.field);
  return splitter(hops, (row) => {
    const value = read(row);
    const key = field.type === 'Integer' && value !== null ? (value as Long) : javaHash(value, field);
    return Math.abs(typeof key === 'number' ? key % hops.length : Number(key % BigInt(hops.length)));
  });
}
