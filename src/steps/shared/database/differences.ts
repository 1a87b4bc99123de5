// The faults of Kettle's that several database steps have.

export const errorHopDifference =
  'On PostgreSQL, a row that takes the error hop does not make every later row fail too.';

export const fractionsDifference = "Fractions of a second are kept on MariaDB, where Kettle's MySQL driver drops them.";

export const unlimitedTextDifference =
  'A column of text without a limit has no length, so text output does not pad it.';
