import type { FileKind } from '../../project/repository.js';

/** The options and exit codes in which pan and kitchen differ. */
export interface Launcher {
  name: string;
  kind: FileKind;
  /** The option that names a file in a repository. */
  nameOption: string;
  /** The option that lists such files. */
  listOption: string;
  otherOptions: string[];
  otherFlags: string[];
  refusedOptions: string[];
  exitCodes: { badArguments?: number; loadFailed: number; cannotStart: number; listedRepositories: number };
}

export const pan: Launcher = {
  name: 'Pan',
  kind: 'transformation',
  nameOption: 'trans',
  listOption: 'listtrans',
  otherOptions: [],
  otherFlags: ['safemode', 'metrics'],
  refusedOptions: ['exprep', 'jarfile', 'stepname', 'copynum', 'zip'],
  exitCodes: { badArguments: 8, loadFailed: 1, cannotStart: 3, listedRepositories: 0 },
};

export const kitchen: Launcher = {
  name: 'Kitchen',
  kind: 'job',
  nameOption: 'job',
  listOption: 'listjobs',
  otherOptions: ['custom'],
  otherFlags: [],
  refusedOptions: ['export', 'zip'],
  exitCodes: { loadFailed: 7, cannotStart: 1, listedRepositories: 7 },
};

const commonOptions = [
  'file',
  'param',
  'level',
  'logfile',
  'rep',
  'user',
  'pass',
  'trustuser',
  'dir',
  'maxloglines',
  'maxlogtimeout',
  'capture',
];
/** These options are accepted, but the help does not list them. */
export const hiddenOptions = ['log', 'initialDir', 'uuid'];
const commonFlags = ['norep', 'listdir', 'listrep', 'listparam', 'version'];

/** The options that take a value. */
export const valueOptionsOf = (launcher: Launcher): string[] => [
  ...commonOptions,
  launcher.nameOption,
  ...launcher.otherOptions,
];

export const flagsOf = (launcher: Launcher): string[] => [...commonFlags, launcher.listOption, ...launcher.otherFlags];

/** The exit codes that pan and kitchen have in common. */
export const UNEXPECTED_ERROR = 2;
export const NOTHING_RUN = 7;
/** Kettle's kitchen does not have this code. It is used there only for samovar's own options. */
export const BAD_OPTION = 8;
export const NO_OPTIONS = 9;
