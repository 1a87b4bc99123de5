// All that the user can ask for. The toolbar, the keys and the list of commands are made from this.
import { useReactFlow } from '@xyflow/react';
import { useEffect, useEffectEvent } from 'react';
import { focusCanvas, focusForm } from './focus.js';
import { freePlace } from './canvas/placing.js';
import { kindOfPart } from './protocol.js';
import { useAnalysis } from './state/analysis.js';
import { useRun } from './state/queries.js';
import { edit, openFile } from './state/session.js';
import {
  ask,
  consentOf,
  select,
  selectedNode,
  setConsent,
  setState,
  showDialog,
  useEditor,
  useFile,
} from './state/store.js';

export interface Command {
  label: string;
  /** Such as `Ctrl+S`, where Ctrl is also a Mac's Command key. The first is the one that is shown. */
  keys?: string[];
  /** Whether its keys also work in a box for text. */
  isGlobal?: boolean;
  isOff?: boolean;
  run: () => unknown;
}

export type Commands = Record<CommandName, Command>;

type CommandName =
  | ('open' | 'save' | 'revert' | 'undo' | 'redo' | 'diff' | 'sql' | 'commands')
  | ('add' | 'note' | 'connection' | 'connect' | 'toggleHop' | 'tidy' | 'find' | 'child' | 'edit' | 'rename' | 'leave')
  | ('selectAll' | 'copy' | 'cut' | 'paste' | 'duplicate' | 'remove' | 'preview' | 'run' | 'stop');

export function togglePreview(isPreviewing: boolean): void {
  setConsent({ isPreviewing, mayConnect: isPreviewing });
  setState({ dock: 'Rows' });
}

export function useCommands(): Commands {
  const file = useFile();
  const flow = useReactFlow();
  const parts = useEditor(({ selection }) => selection);
  const node = useEditor(selectedNode);
  const { isPreviewing } = useEditor(consentOf);
  const child = useAnalysis().children[node?.id ?? ''];
  const isRunning = useRun().data?.state === 'running';
  const noun = file.kind === 'job' ? 'an entry' : 'a step';
  const hop = file.hops.find(({ id }) => parts.length === 1 && id === parts[0]);
  const hasNoneToCopy = !parts.some((id) => ['node', 'note'].includes(kindOfPart(id)));

  const copy = (): Promise<boolean> => edit({ action: 'copy', parts });
  const paste = (): Promise<boolean> => edit({ action: 'paste', place: freePlace(file, flow) });
  const remove = (): Promise<unknown> => edit({ action: 'remove', parts }).then(focusCanvas);
  const setHop = (value: boolean): unknown =>
    edit({ action: 'set', part: parts[0], section: 'Settings', path: 'enabled', value });
  async function tidy(): Promise<void> {
    const { tidyPlaces } = await import('./canvas/tidy.js');
    await edit({ action: 'move', places: tidyPlaces(file) });
    requestAnimationFrame(() => void flow.fitView({ maxZoom: 1, padding: 0.15 }));
  }

  return {
    add: { label: `Add ${noun}`, keys: ['A'], run: () => showDialog('add') },
    connect: { label: `Connect to ${noun}`, keys: ['C'], isOff: !node, run: () => showDialog('connect') },
    edit: { label: 'Go to the form', keys: ['E'], run: () => focusForm('.form') },
    rename: { label: 'Rename', keys: ['F2'], isOff: !node, run: () => focusForm('header') },
    leave: { label: 'Go to the canvas', keys: ['Escape'], isGlobal: true, run: focusCanvas },
    find: { label: `Find ${noun}`, keys: ['/'], run: () => showDialog('find') },
    child: { label: 'Open the file that it runs', keys: ['O'], isOff: !child, run: () => openFile(child) },
    toggleHop: {
      label: hop?.isEnabled ? 'Disable the hop' : 'Enable the hop',
      keys: ['D'],
      isOff: !hop,
      run: () => setHop(!hop?.isEnabled),
    },
    note: {
      label: 'Add a note',
      keys: ['N'],
      run: () => edit({ action: 'add note', place: freePlace(file, flow) }).then(() => focusForm('.form')),
    },
    connection: {
      label: 'Add a connection',
      run: () => edit({ action: 'add connection' }).then(() => focusForm('header')),
    },
    tidy: { label: 'Tidy the layout', isOff: !file.nodes.length, run: tidy },
    selectAll: {
      label: 'Select all',
      keys: ['Ctrl+A'],
      run: () => select(...[...file.nodes, ...file.notes].map(({ id }) => id)),
    },
    copy: { label: 'Copy', keys: ['Ctrl+C'], isOff: hasNoneToCopy, run: copy },
    cut: { label: 'Cut', keys: ['Ctrl+X'], isOff: hasNoneToCopy, run: () => Promise.all([copy(), remove()]) },
    paste: { label: 'Paste', keys: ['Ctrl+V'], run: paste },
    duplicate: {
      label: 'Duplicate',
      keys: ['Ctrl+D'],
      isOff: hasNoneToCopy,
      run: () => Promise.all([copy(), paste()]),
    },
    remove: { label: 'Delete', keys: ['Delete', 'Backspace'], isOff: !parts.length, run: remove },
    undo: { label: 'Undo', keys: ['Ctrl+Z'], isGlobal: true, run: () => edit({ action: 'undo' }) },
    redo: { label: 'Redo', keys: ['Ctrl+Shift+Z', 'Ctrl+Y'], isGlobal: true, run: () => edit({ action: 'redo' }) },
    save: { label: 'Save', keys: ['Ctrl+S'], isGlobal: true, run: () => edit({ action: 'save' }) },
    revert: { label: 'Drop the unsaved changes', isOff: !file.isUnsaved, run: () => edit({ action: 'revert' }) },
    open: { label: 'Open a file', keys: ['Ctrl+O'], isGlobal: true, run: () => showDialog('open') },
    diff: { label: 'Show the changes', run: () => showDialog('diff') },
    sql: { label: 'Show the SQL that the tables need', run: () => showDialog('sql') },
    preview: {
      label: isPreviewing ? 'Stop previewing' : 'Preview',
      keys: ['P'],
      isOff: file.kind === 'job',
      run: () => togglePreview(!isPreviewing),
    },
    run: { label: 'Run', keys: ['F9', 'R'], isGlobal: true, isOff: isRunning, run: () => showDialog('run') },
    stop: { label: 'Stop', isOff: !isRunning, run: () => ask('stop') },
    commands: { label: 'All commands', keys: ['Ctrl+K', '?'], isGlobal: true, run: () => showDialog('commands') },
  };
}

function keysOf({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): string {
  const hasControl = ctrlKey || metaKey;
  const name = key.length === 1 ? key.toUpperCase() : key;
  return [hasControl && 'Ctrl', altKey && 'Alt', hasControl && shiftKey && 'Shift', name].filter(Boolean).join('+');
}

export function useShortcuts(commands: Commands): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const target = event.target as HTMLElement;
    if (event.defaultPrevented || event.isComposing || target.closest('dialog')) return;
    const keys = keysOf(event);
    const command = Object.values(commands).find((each) => each.keys?.includes(keys));
    const isOnCanvas = target === document.body || target.closest('.canvas, .toolbar') !== null;
    const isForText = keys.length === 1 || !command?.isGlobal;
    if (!command || command.isOff || (isForText && !isOnCanvas)) return;
    if (keys === 'Ctrl+C' && getSelection()?.toString()) return;
    event.preventDefault();
    // A name that is still being typed is written first.
    if (target.closest('[data-unsent]')) {
      target.blur();
      target.focus();
    }
    void command.run();
  });
  useEffect(() => {
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}
