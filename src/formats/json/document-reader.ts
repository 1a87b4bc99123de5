import { constants } from 'node:buffer';
import type { ReadingPlan } from './items.js';
import { JsonParser, NEEDS_MORE, OPEN_ARRAY, OPEN_OBJECT } from './parser.js';
import type { Json } from './value.js';

const START_OF_NULL = 110;

/** What a document has next. */
const enum Next {
  Start,
  /** The value of the whole document, or of a key on the way to the list. */
  Value,
  /** A member of an object on that way, or its end. */
  Member,
  Separator,
  /** An item of the list, or its end. */
  Item,
  End,
  Nothing,
}

/** Follows a plan's keys down to the list that its paths loop over, and gives each item to `take`. */
export class DocumentReader {
  readonly #parser = new JsonParser();
  #next = Next.Start;
  /** The number of the plan's keys that have been followed. */
  #depth = 0;
  #listOpener = OPEN_ARRAY;

  constructor(
    private readonly plan: ReadingPlan,
    private readonly take: (item: Json) => void,
  ) {}

  readWhole(text: string): void {
    this.#begin(text, true);
    this.#readOn();
  }

  /** Reads a document that comes in parts, and yields after each part of a long one. */
  async *readParts(texts: AsyncIterable<string>): AsyncGenerator<void> {
    const parser = this.#parser;
    const { loop } = this.plan;
    const waiting: string[] = [];
    let waitingLength = 0;
    this.#begin('', false);
    for await (const text of texts) {
      // An unfinished item is read again from its start, so wait until the text has doubled. That keeps the time linear.
      if (loop && waitingLength > parser.text.length - parser.at) {
        parser.refill(waiting.splice(0));
        waitingLength = 0;
        this.#readOn();
        yield;
      }
      waiting.push(text);
      waitingLength += text.length;
      if (waitingLength + parser.text.length - parser.at > constants.MAX_STRING_LENGTH)
        throw new Error(`${loop ? 'A value' : 'The paths share no list to stream, and the document'} is over 512 MB.`);
    }
    parser.refill(waiting);
    parser.isWhole = true;
    this.#readOn();
  }

  #begin(text: string, isWhole: boolean): void {
    this.#parser.reset(text, isWhole);
    this.#next = Next.Start;
    this.#depth = 0;
  }

  /** If the text runs out, it goes back to the start of what it was reading. */
  #readOn(): void {
    const parser = this.#parser;
    let start = parser.at;
    try {
      for (; this.#next !== Next.Nothing; start = parser.at) this.#next = this.#readNext();
    } catch (error) {
      if (error !== NEEDS_MORE) throw error;
      parser.at = start;
    }
  }

  #readNext(): Next {
    const parser = this.#parser;
    switch (this.#next) {
      case Next.Start:
        parser.start();
        return Next.Value;
      case Next.Value:
        return this.#depth === 0 && parser.peek() === START_OF_NULL ? this.#refuseNull() : this.#enter();
      case Next.Member:
        return parser.closes(OPEN_OBJECT) ? this.#leave() : this.#readMember();
      case Next.Separator:
        parser.separator(OPEN_OBJECT);
        return Next.Member;
      case Next.Item:
        return parser.closes(this.#listOpener) ? this.#leave() : this.#readListItem();
      default:
        parser.end();
        return Next.Nothing;
    }
  }

  #refuseNull(): never {
    this.#parser.value(undefined, false);
    throw new Error('The document is null.');
  }

  #enter(): Next {
    const parser = this.#parser;
    const { loop } = this.plan;
    if (!loop) {
      this.take(this.#item());
      return Next.End;
    }
    const opener = parser.peek();
    const isList = this.#depth === loop.length;
    if (opener !== OPEN_OBJECT && (opener !== OPEN_ARRAY || !isList)) {
      parser.value(undefined, false);
      return this.#leave();
    }
    parser.at++;
    this.#listOpener = opener;
    return isList ? Next.Item : Next.Member;
  }

  #leave(): Next {
    return this.#depth-- > 0 ? Next.Separator : Next.End;
  }

  #readMember(): Next {
    const parser = this.#parser;
    if (parser.key() === this.plan.loop?.[this.#depth]) {
      this.#depth++;
      return Next.Value;
    }
    parser.value(undefined, false);
    return Next.Separator;
  }

  #readListItem(): Next {
    const parser = this.#parser;
    if (this.#listOpener === OPEN_OBJECT) parser.key();
    const item = this.#item();
    parser.separator(this.#listOpener);
    this.take(item);
    return Next.Item;
  }

  #item(): Json {
    const { capture, shape, paths } = this.plan;
    if (!capture) return this.#parser.value(shape);
    const slots = new Array<Json>(paths.length);
    this.#parser.capture(capture, slots);
    return slots;
  }
}
