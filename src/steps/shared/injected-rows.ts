import {
  fromSettings,
  readsParentRows,
  type Effect,
  type LayoutContext,
  type RowHandler,
  type SettingsOf,
} from '../../sdk/index.js';
import type { Layout } from '../../values/layout.js';
import { layoutOfPassed, passedFields } from './result-rows.js';

const settings = { fields: { ...passedFields, about: 'These fields are put out if no rows are streamed in.' } };

/** The parts of the declaration that Injector shares with MapReduce input. */
export const injectedRows = {
  kind: 'map' as const,
  settings,
  flow: fromSettings,
  effects: (): Effect[] => [readsParentRows],
  keepsLazy: true,
  layout: ({ settings: { fields }, input }: LayoutContext<SettingsOf<typeof settings>>): Layout =>
    input.size ? input : layoutOfPassed(fields),
  stateless: (): RowHandler => (row) => row,
};
