/** What cannot stand in a request line. All else is sent as it was written. */
const UNSAFE_IN_TARGET = /[^!-~]+|["<>]/g;

/**
 * The path and query to ask for, as Kettle's HTTP library sends those of a URL. It takes a run of slashes in the path
 * for one, and leaves `..` and quotes as they are, where a browser would not.
 */
export function targetOf(url: string): string {
  const written = url.trim().replace(/[\t\r\n]/g, '');
  const [, path, query] = /^(?:[a-z]+:[/\\]*[^/\\?#]*)?([^?#]*)([^#]*)/i.exec(written) as RegExpExecArray;
  const target = `/${path}`.replace(/[/\\]+/g, '/') + query;
  return target.toWellFormed().replace(UNSAFE_IN_TARGET, encodeURIComponent);
}

/** As in Kettle, a line break becomes a blank, so that no value can start another header. */
export function headerValue(name: string, value: string): string {
  const line = value.replace(/[\n\v\f\r]/g, ' ');
  // The value may be a secret, so the message leaves it out.
  if (/[^\t -~\x80-\xff]/.test(line))
    throw new Error(`The header ${name} has a control character or one outside Latin-1, which HTTP cannot carry.`);
  return line;
}

export const headerDifference =
  'A header with a control character or one outside Latin-1 is an error. Kettle sends a question mark for it.';
