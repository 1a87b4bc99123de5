// What the editor's page and its server say to each other. The document stays on the server.
import type { NewValue, WrittenValue } from '../../document/settings/setting.js';

export type { NewValue, WrittenValue };

/** Names a part of a file: `file`, `node:COPY:NAME` for a step or entry, or `hop:`, `note:` or `connection:` and an index. */
export type PartId = string;
export type PartKind = 'file' | 'node' | 'hop' | 'note' | 'connection';

export const kindOfPart = (id: PartId): PartKind => id.split(':')[0] as PartKind;

export interface Place {
  x: number;
  y: number;
}

export interface TypeView {
  type: string;
  name: string;
  category: string;
  summary: string;
}

export interface NodeView extends Place {
  id: PartId;
  name: string;
  /** The category is '' if the type is unknown. */
  type: TypeView;
  copies: string;
  isDrawn: boolean;
}

export interface HopView {
  id: PartId;
  from: PartId;
  to: PartId;
  kind: 'rows' | 'copy' | 'error' | 'info' | 'target' | 'always' | 'success' | 'failure';
  /** What it carries, or when it is followed. */
  label: string;
  isEnabled: boolean;
  isParallel: boolean;
}

export interface NoteView extends Place {
  id: PartId;
  text: string;
  /** A CSS colour, or '' for the usual one. */
  color: string;
}

export interface Diagram {
  kind: 'transformation' | 'job';
  nodes: NodeView[];
  hops: HopView[];
  notes: NoteView[];
  connections: { id: PartId; name: string }[];
  parameters: { name: string; defaultValue: string; description: string; isSecret: boolean }[];
}

export interface FileView extends Diagram {
  /** From the editor's folder, with forward slashes. */
  path: string;
  /** It changes with every edit. An edit names the version that it was made on. */
  version: number;
  /** The same, but moving something or changing a note leaves it as it is. */
  meaning: number;
  isUnsaved: boolean;
  isChangedOnDisk: boolean;
  canUndo: boolean;
  canRedo: boolean;
}

export interface FolderView {
  name: string;
  files: { path: string; isUnsaved: boolean }[];
}

export type Change =
  /** What `isTyped` into one setting in a row is undone at once. */
  | { action: 'set'; part: PartId; section: string; path: string; value: NewValue; isTyped?: boolean }
  | { action: 'get fields'; part: PartId; path: string }
  | { action: 'set XML'; part: PartId; xml: string }
  | { action: 'rename'; part: PartId; name: string }
  /** `at` is a step or entry to put it after, or a hop to put it on. */
  | { action: 'add'; type: string; place: Place; at?: PartId }
  | { action: 'add note'; place: Place }
  | { action: 'add connection' }
  | { action: 'connect'; from: PartId; to: PartId }
  /** One step or entry may be dropped on a `hop`. */
  | { action: 'move'; places: Record<PartId, Place>; hop?: PartId }
  | { action: 'remove'; parts: PartId[] }
  | { action: 'paste'; place: Place };

export type Edit =
  | Change
  | { action: 'copy'; parts: PartId[] }
  | { action: 'undo' | 'redo' | 'revert' }
  | { action: 'save'; overwrites?: boolean };

export interface ChangeOutcome {
  /** The parts that it has made or renamed. */
  selection?: PartId[];
  /** What it has done besides what was asked. */
  notice?: string;
  /** What it could not do. */
  warnings?: string[];
}

export interface EditReply extends ChangeOutcome {
  file: FileView;
}

/** What can be offered for a setting, beyond its fixed choices. */
export type Offer = 'field' | 'previous step' | 'next step' | 'step' | 'connection' | 'path' | DatabaseOffer;
export type DatabaseOffer = 'schema' | 'table' | 'column';

export interface Option {
  value: string;
  /** Shown beside the value, or for a choice in its place. */
  label?: string;
}

export type Language = 'sql' | 'javascript' | 'java' | 'formula' | 'xml' | 'text';

export interface SettingView {
  /** Its key among the values of its section or list item. */
  tag: string;
  label: string;
  about?: string;
  control:
    | 'text'
    | 'name'
    | 'secret'
    | 'flag'
    | 'choice'
    | 'code'
    | 'list'
    | 'records'
    | 'texts'
    | 'cells'
    | 'condition'
    | 'XML';
  /** The label of the group that it is in. */
  group?: string;
  isRequired?: boolean;
  /** It has no effect while the other settings are as they are. */
  isIdle?: boolean;
  default?: string;
  language?: Language;
  options?: Option[];
  offer?: Offer;
  /** The settings of a list's items, or the columns of cells. */
  parts?: SettingView[];
  getsFields?: boolean;
}

export type Values = Readonly<Record<string, WrittenValue>>;

export interface SectionView {
  title: string;
  settings: SettingView[];
  values: Values;
}

export interface Form {
  part: PartId;
  sections: SectionView[];
}

export interface FindingView {
  severity: 'error' | 'warning' | 'note';
  part: PartId;
  /** The path of the setting that it is about. */
  path?: string;
  message: string;
}

export interface FieldView {
  name: string;
  type: string;
  length: number;
  precision: number;
  mask: string;
}

export interface Analysis {
  findings: FindingView[];
  /** The fields that each step puts out, where they are known. */
  fields: Record<PartId, FieldView[]>;
  /** The file that each step or entry runs, if it is in the editor's folder. */
  children: Record<PartId, string>;
  variables: Option[];
}

/** What the user has said about running a file. */
export interface Trial {
  path: string;
  parameters: Record<string, string>;
  /** Whether its databases may be asked for their tables and columns. */
  mayConnect: boolean;
}

export interface Preview {
  fields: { name: string; type: string }[];
  rows: (string | null)[][];
}

export type RunState = 'running' | 'succeeded' | 'failed' | 'stopped';

export interface NodeProgress {
  state: RunState;
  /** A job entry has none. */
  rows?: { read: number; written: number; rejected: number };
}

export interface RunView {
  state: RunState;
  seconds: number;
  failure?: string;
  /** By the names of the steps or entries. */
  nodes: Record<string, NodeProgress>;
  /** The last lines of the log, and how many came before those. */
  log: { text: string; isError: boolean }[];
  droppedLines: number;
}

export interface TableSql {
  /** How many tables the file writes. */
  tables: number;
  sql: string;
  problems: string[];
}

export interface NewTestView {
  file: string;
  /** What the user should know of it, and why it fails if it does. */
  remarks: string[];
}
