import type { Partitioning } from '../document/transformation.js';
import { javaHash } from '../values/hash.js';
import { materialized } from '../values/field.js';
import type { Layout } from '../values/layout.js';
import type { Long, Row } from '../values/value.js';
import type { Hop } from './hop.js';

/** The hops from a step copy to the copies of one next step. */
export interface Route {
  target: string;
  hops: Hop[];
  /** Set where rows must be partitioned on the way. */
  partitioning: Partitioning | undefined;
}

/** Hands a batch to hops, and returns how many rows Kettle counts as written. */
export type Router = (rows: Row[]) => number;

const copyOf = (rows: Row[]): Row[] => rows.map((row) => row.slice());

export function router(routes: readonly Route[], distributes: boolean, layout: Layout): Router {
  const hops = routes.flatMap((route) => route.hops);
  if (!hops.length) return (rows) => rows.length;
  if (routes.some((route) => route.partitioning)) return toEach(routes.map((route) => partitioner(route, layout)));
  return distributes ? dealer(hops) : toEach(hops.map((hop) => dealer([hop])));
}

/** Each gets rows of its own: the last takes the originals, and the others copies. */
function toEach(routers: Router[]): Router {
  return (rows) =>
    routers.reduce((written, route, i) => written + route(i < routers.length - 1 ? copyOf(rows) : rows), 0);
}

function dealer(hops: Hop[]): Router {
  let turn = 0;
  return splitter(hops, () => turn++ % hops.length);
}

function splitter(hops: Hop[], placeOf: (row: Row) => number): Router {
  return (rows) => {
    const shares = hops.length === 1 ? [rows] : hops.map((): Row[] => []);
    if (hops.length > 1) for (const row of rows) shares[placeOf(row)].push(row);
    shares.forEach((share, i) => share.length && hops[i].push(share));
    return rows.length;
  };
}

function partitioner({ hops, partitioning }: Route, layout: Layout): Router {
  if (!partitioning) return dealer(hops);
  if (partitioning.method === 'Mirror') {
    const mirror = toEach(hops.map((hop) => dealer([hop])));
    // Kettle does not count mirrored rows.
    return (rows) => mirror(rows) * 0;
  }
  const column = layout.find(partitioning.field);
  const [read, field] = [column.reader(), materialized(column.field)];
  return splitter(hops, (row) => {
    const value = read(row);
    const key = field.type === 'Integer' && value !== null ? (value as Long) : javaHash(value, field);
    return Math.abs(typeof key === 'number' ? key % hops.length : Number(key % BigInt(hops.length)));
  });
}
