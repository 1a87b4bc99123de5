import { createContext, use } from 'react';
import type { Target } from '../../../src/service/server/protocol.js';

export interface DateRange {
  task: string;
  from: string;
  to: string;
}

export interface Stoppable {
  name: string;
  /** The request that stops it. */
  path: string;
}

/** Opens the dialogs, which stay open whatever changes on the page behind them. */
export interface Dialogs {
  start: (target: Target) => void;
  fill: (range: DateRange) => void;
  stop: (stoppable: Stoppable) => void;
}

export const DialogContext = createContext<Dialogs | undefined>(undefined);

export const useDialogs = (): Dialogs => use(DialogContext) as Dialogs;
