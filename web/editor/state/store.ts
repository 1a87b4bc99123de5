import { create } from 'zustand';
import { post } from '../../shared/request.js';
import type { FileView, Form, NodeView, PartId, Place } from '../protocol.js';

export type DialogName = 'open' | 'new' | 'add' | 'connect' | 'find' | 'commands' | 'run' | 'diff' | 'sql' | 'conflict';
export type DockTab = 'Rows' | 'Fields' | 'Findings' | 'Log';

export interface Message {
  notice?: string;
  warnings?: string[];
  error?: string;
}

/** What the user has asked of one file since the page was loaded. */
export interface Consent {
  parameters: Record<string, string>;
  mayConnect: boolean;
  isPreviewing: boolean;
}

export interface EditorState {
  /** The files that have tabs, and the one that is shown, which is '' if there is none. */
  tabs: string[];
  path: string;
  file?: FileView;
  /** Why the file cannot be shown. */
  fault?: string;
  isServerGone: boolean;
  selection: PartId[];
  form?: Form;
  /** Counts the times that the file changed other than by typing, after which a box drops what was typed into it. */
  resets: number;
  isEditing: boolean;
  message?: Message;
  dialog?: DialogName;
  /** Where the step or entry that is being chosen goes, if the pointer has said so. */
  target?: { place: Place; at?: PartId };
  dock?: DockTab;
  consents: Record<string, Consent>;
}

export const useEditor = create<EditorState>(() => ({
  tabs: JSON.parse(sessionStorage.getItem('tabs') ?? '[]') as string[],
  path: '',
  isServerGone: false,
  selection: [],
  resets: 0,
  isEditing: false,
  dock: 'Rows',
  consents: {},
}));

export const { getState: state, setState } = useEditor;

const NO_CONSENT: Consent = { parameters: {}, mayConnect: false, isPreviewing: false };

export const consentOf = ({ consents, path }: EditorState): Consent => consents[path] ?? NO_CONSENT;

export function setConsent(given: Partial<Consent>): void {
  setState((old) => ({ consents: { ...old.consents, [old.path]: { ...consentOf(old), ...given } } }));
}

/** Asks the server about the file that is shown. */
export function ask<Reply>(route: string, request: object = {}, signal?: AbortSignal): Promise<Reply> {
  const { parameters, mayConnect } = consentOf(state());
  return post(`/api/${route}`, { path: state().path, parameters, mayConnect, ...request }, signal);
}

/** For components that are only there while a file is shown. */
export const useFile = (): FileView => useEditor(({ file }) => file as FileView);

export const selectedNode = ({ file, selection }: EditorState): NodeView | undefined =>
  selection.length === 1 ? file?.nodes.find(({ id }) => id === selection[0]) : undefined;

export const select = (...selection: PartId[]): void => setState({ selection });

export const showDialog = (dialog: DialogName, target?: EditorState['target']): void => setState({ dialog, target });

export const closeDialog = (): void => setState({ dialog: undefined });
