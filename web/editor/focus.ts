// Moves the keyboard's focus between the canvas and the form, once what it goes to is on the page.
import { state } from './state/store.js';

const PATIENCE_MILLIS = 2000;

let latest = 0;

function focusWhenThere(find: () => HTMLElement | null): void {
  const request = ++latest;
  const deadline = Date.now() + PATIENCE_MILLIS;
  function attempt(): void {
    if (request !== latest) return;
    const found = find();
    found?.focus({ preventScroll: found.closest('.canvas') !== null });
    if (found && found === document.activeElement) {
      if (found instanceof HTMLInputElement) found.select();
    } else if (Date.now() < deadline) {
      requestAnimationFrame(attempt);
    }
  }
  attempt();
}

export function focusCanvas(): void {
  const [id] = state().selection;
  const isOnCanvas = id && !id.startsWith('connection');
  focusWhenThere(() => document.querySelector(isOnCanvas ? `.canvas [data-id="${CSS.escape(id)}"]` : '.canvas'));
}

/** `area` is a selector for a part of the panel. */
export function focusForm(area: string): void {
  const panel = `.panel[data-part="${CSS.escape(state().selection.at(0) ?? 'file')}"]`;
  focusWhenThere(() => document.querySelector(`${panel} ${area} :is(input, select, textarea, .cm-content)`));
}
