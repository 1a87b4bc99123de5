// Keeps the page in step with the server, which holds the document. Edits are sent one at a time, in order.
import { replaceEqualDeep } from '@tanstack/react-query';
import { RefusedError, UnreachableError } from '../../shared/request.js';
import type { Edit, EditReply, FileView, Form, PartId } from '../protocol.js';
import { ask, setState, state, useEditor, type EditorState } from './store.js';

const POLL_MILLIS = 2000;

let waiting: { edit: Edit; done: Promise<boolean> }[] = [];
let sending: Promise<unknown> = Promise.resolve();
/** An answer to a question that was asked before the latest edit is out of date. */
let editCount = 0;
let version = 0;

const isTyping = (edit: Edit): edit is Edit & { action: 'set' } => edit.action === 'set' && edit.isTyped === true;

/** Resolves to whether the edit was made. If it was not, the page says why. */
export function edit(given: Edit): Promise<boolean> {
  editCount++;
  const last = waiting.at(-1);
  const placeOf = (each: Edit): string => (isTyping(each) ? [each.part, each.section, each.path].join('\0') : '');
  if (last && placeOf(given) && placeOf(given) === placeOf(last.edit)) {
    last.edit = given;
    return last.done;
  }
  const entry = { edit: given, done: sending.then(sendNext) };
  waiting.push(entry);
  sending = entry.done;
  setState({ isEditing: true });
  return entry.done;
}

async function sendNext(): Promise<boolean> {
  const next = waiting.shift()?.edit;
  if (!next) return false;
  try {
    const { file, selection, notice, warnings } = await ask<EditReply>('edit', { version, edit: next });
    version = file.version;
    if (notice || warnings?.length || state().message?.error) setState({ message: { notice, warnings } });
    if (!waiting.length) show(file, !isTyping(next), selection);
    else if (selection) setState({ selection });
    return true;
  } catch (error) {
    // Later edits were made on what this one would have done.
    waiting = [];
    const isConflict = error instanceof RefusedError && error.status === 409 && next.action === 'save';
    setState(isConflict ? { dialog: 'conflict' } : { message: { error: (error as Error).message } });
    setState(({ resets }) => ({ isEditing: false, resets: resets + 1 }));
    void refresh().then(loadForm);
    return false;
  }
}

function show(given: FileView, resetsBoxes: boolean, wanted = state().selection): void {
  const file = replaceEqualDeep(state().file, given);
  const ids = [...file.nodes, ...file.hops, ...file.notes, ...file.connections].map(({ id }) => id);
  const selection = replaceEqualDeep(
    state().selection,
    wanted.filter((id) => ids.includes(id)),
  );
  const resets = state().resets + Number(resetsBoxes);
  setState({ file, selection, resets, fault: undefined, isEditing: false });
}

/** Takes up what another tab or program has done to the file. */
async function refresh(): Promise<void> {
  const { path, isEditing } = state();
  const asked = editCount;
  const isCurrent = (): boolean => asked === editCount && path === state().path;
  if (!path || isEditing) return;
  try {
    const file = await ask<FileView>('file');
    setState({ isServerGone: false });
    if (!isCurrent()) return;
    show(file, file.version !== version);
    version = file.version;
  } catch (error) {
    if (error instanceof UnreachableError) setState({ isServerGone: true });
    else if (isCurrent()) setState({ fault: (error as Error).message, isServerGone: false });
  }
}

/** The part whose form is shown. Several parts have none. */
function shownPart({ selection }: EditorState): PartId | undefined {
  return selection.length > 1 ? undefined : (selection.at(0) ?? 'file');
}

async function loadForm(): Promise<void> {
  const { path, file, isEditing } = state();
  const part = shownPart(state());
  const asked = editCount;
  if (!part) return setState({ form: undefined });
  if (!file || isEditing) return;
  try {
    const form = await ask<Form>('form', { part });
    if (asked === editCount && path === state().path && part === shownPart(state()))
      setState((old) => ({ form: replaceEqualDeep(old.form, form) }));
  } catch (error) {
    if (asked === editCount) setState({ message: { error: (error as Error).message } });
  }
}

/** Resolves when all the edits so far have been answered. */
export const editsDone = (): Promise<unknown> => sending;

async function showFile(path: string): Promise<void> {
  await editsDone();
  const tabs = path && !state().tabs.includes(path) ? [...state().tabs, path] : state().tabs;
  const cleared = { file: undefined, fault: undefined, form: undefined, message: undefined, dialog: undefined };
  setState({ ...cleared, path, tabs, selection: [] });
  await refresh();
}

export function openFile(path: string): void {
  history.pushState(null, '', path ? `?${new URLSearchParams({ file: path })}` : '/');
  void showFile(path);
}

export function closeTab(path: string): void {
  const tabs = state().tabs.filter((each) => each !== path);
  setState({ tabs });
  if (path === state().path) openFile(tabs.at(-1) ?? '');
}

export function followAddress(): void {
  const showAddressed = (): void => void showFile(new URLSearchParams(location.search).get('file') ?? '');
  addEventListener('popstate', showAddressed);
  addEventListener('focus', () => void refresh());
  addEventListener('beforeunload', (event) => state().isEditing && event.preventDefault());
  setInterval(() => document.hidden || void refresh(), POLL_MILLIS);
  useEditor.subscribe((now, old) => {
    if (now.tabs !== old.tabs) sessionStorage.setItem('tabs', JSON.stringify(now.tabs));
    const hasChanged = now.file?.version !== old.file?.version || now.isEditing !== old.isEditing;
    if (hasChanged || shownPart(now) !== shownPart(old)) void loadForm();
  });
  showAddressed();
}
