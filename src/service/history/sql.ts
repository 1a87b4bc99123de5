export type Cell = string | number;

/** Runs a statement and returns its rows. */
export type Sql = <Row extends Cell[]>(sql: string, ...values: Cell[]) => Promise<Row[]>;
