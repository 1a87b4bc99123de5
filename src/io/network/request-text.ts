/** The characters that a request line cannot hold. All others are sent as they were written. */
const UNSAFE_IN_TARGET = /[^!-~]+|["<>]/g;

/**
 * The path and query to ask for, as Kettle's HTTP library sends them. That library turns several slashes in the
 * path into one and, unlike a browser, leaves `..` and single quotes as they are.
 */
export function targetOf(url: string): string {
  const written = url.trim().replace(/[\t\r\n]/g, '');
  const [, path, query] = /^(?:[a-z]+:[/\\]*[^/\\?#]*)?([^?#]*)([^#]*)/i.exec(written) as RegExpExecArray;
  const target = `/${path}`.replace(/[/\\]+/g, '/') + query;
  return target.toWellFormed().replace(UNSAFE_IN_TARGET, encodeURIComponent);
}

/** As in Kettle, a line break becomes a space, so that no value can start another header. */
export function headerValue(name: string, value: string): string {
  const line = value.replace(/[\n\v\f\r]/g, ' ');
  // The value may be a secret, so the message leaves it out.
  if (/[^\t -~\x80-\xff]/.test(line))
    throw new Error(`The header ${name} has a control character or one outside Latin-1, which HTTP cannot carry.`);
  return line;
}

export const headerDifference =
  'A header with a control character or one outside Latin-1 is an error. Kettle sends a question mark for it.';
