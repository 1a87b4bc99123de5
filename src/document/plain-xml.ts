const NAME = String.raw`[A-Za-z_][\w.-]*`;
const START = new RegExp(String.raw`^(?:<\?xml [\w\s="'.-]*\?>)?\s*<(${NAME})>`);
/** A run of elements that hold only text, and then any one tag. */
const RUN = new RegExp(String.raw`(?:\s*<(${NAME})(?: ?/>|>[^<]*</\1>)){0,200}\s*(?:<(/?)(${NAME})>)?`, 'y');
const BARE_AMPERSAND = /&(?!(?:lt|gt|amp|quot|apos|#\d+|#x[\da-fA-F]+);)/;

/**
 * Whether XML is well-formed and as plain as Spoon writes it, with no attribute, comment or CDATA section. This takes a
 * fraction of the validator's time. All other XML goes to the validator.
 */
export function isPlainXml(source: string): boolean {
  const start = START.exec(source);
  if (!start || BARE_AMPERSAND.test(source)) return false;
  const open = [start[1]];
  for (RUN.lastIndex = start[0].length; open.length;) {
    const [text, , slash, name] = RUN.exec(source) as string[];
    if (!text || (slash && open.pop() !== name)) return false;
    if (slash === '') open.push(name);
  }
  return RUN.lastIndex === source.length;
}
