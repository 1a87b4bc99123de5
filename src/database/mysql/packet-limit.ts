export const MAX_CHARACTERS = 1 << 18;

/** Joins the items' texts into lists that each fit in a statement. */
export function* joinWithin<Item>(
  items: readonly Item[],
  spell: (item: Item, position: number) => string,
  separator: string,
  packetBytes: number,
  maxItems = Infinity,
): Generator<string> {
  // A character takes up to three bytes, and the rest of the statement needs room too.
  const maxCharacters = Math.min(packetBytes / 4, MAX_CHARACTERS);
  let [list, count] = ['', 0];
  for (let at = 0; at < items.length; at++) {
    const text = spell(items[at], at);
    if (count >= maxItems || (count && list.length + text.length > maxCharacters)) {
      yield list;
      [list, count] = ['', 0];
    }
    list += count++ ? separator + text : text;
  }
  if (count) yield list;
}

/** Runs some texts in turn, and makes each while the server works on the one before. */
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
