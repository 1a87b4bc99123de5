export const MAX_CHARACTERS = 1 << 18;

/** Joins the texts of some items into lists that each fit in a statement. */
export function* joinWithin<Item>(
  items: readonly Item[],
  toSql: (item: Item, position: number) => string,
  separator: string,
  packetBytes: number,
  maxItems = Infinity,
): Generator<string> {
  // A character takes up to three bytes, and the rest of the statement needs room too.
  const maxCharacters = Math.min(packetBytes / 4, MAX_CHARACTERS);
  let list = '';
  let count = 0;
  for (let at = 0; at < items.length; at++) {
    const text = toSql(items[at], at);
    if (count >= maxItems || (count && list.length + text.length > maxCharacters)) {
      yield list;
      list = '';
      count = 0;
    }
    list += count++ ? separator + text : text;
  }
  if (count) yield list;
}

/** Runs some statements in order, and makes each one while the server works on the one before. */
export async function runAhead(texts: Iterable<string>, run: (text: string) => Promise<void>): Promise<void> {
  let running: Promise<void> | undefined;
  try {
    for (const text of texts) {
      await running;
      running = run(text);
    }
  } finally {
    await running;
  }
}

export async function* cutWithin(
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
  bytes: number,
): AsyncGenerator<Buffer> {
  for await (const chunk of chunks)
    for (let at = 0; at < chunk.length; at += bytes) yield chunk.subarray(at, at + bytes);
}
