import { storedChunk, type StoredChunk } from './log-store.js';

const CHUNK_CHARACTERS = 250_000;
/** The history keeps the start of a log up to one of these two limits, and then only its last lines. */
const MAX_CHARACTERS = 150_000_000;
const MAX_STORED_CHARACTERS = 32_000_000;
const LAST_LINES = 500;
const LAST_LINE_CHARACTERS = 16_000;

/** Cuts a run's log into the chunks that the history stores. */
export class LogBuffer {
  /** The chunks that are still to be saved. */
  readonly chunks: StoredChunk[] = [];
  #open = '';
  #lines = 0;
  #characters = 0;
  #storedCharacters = 0;
  #tail: string[] = [];
  #hasLostLines = false;

  /** `text` is one or more whole lines. */
  add(text: string): void {
    this.#characters += text.length;
    if (this.#characters <= MAX_CHARACTERS && this.#storedCharacters <= MAX_STORED_CHARACTERS) {
      this.#open += text;
      if (this.#open.length >= CHUNK_CHARACTERS) this.cut();
      return;
    }
    this.#tail.push(`${text.slice(0, LAST_LINE_CHARACTERS).trimEnd()}\n`);
    this.#hasLostLines ||= text.length > LAST_LINE_CHARACTERS || this.#tail.length > LAST_LINES;
    if (this.#tail.length > LAST_LINES) this.#tail.shift();
  }

  /** Makes a chunk of the lines that are in none yet. */
  cut(): void {
    if (!this.#open) return;
    this.#lines += this.#open.split('\n').length - 1;
    const chunk = storedChunk(this.#open, this.#lines);
    this.chunks.push(chunk);
    this.#storedCharacters += chunk.text.length;
    this.#open = '';
  }

  end(): void {
    if (this.#hasLostLines) this.#open += '[The log is too long to keep. Its last lines follow.]\n';
    this.#open += this.#tail.join('');
    this.#tail = [];
    this.cut();
  }
}
