/** A file's compression is known only once it is read, so Snappy is always needed. */
export const avroPackages = ['avsc', 'snappyjs'];
