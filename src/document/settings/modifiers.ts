// Functions that add a note to a setting of any kind.
import type { Setting, UseTest } from './setting.js';

/** A setting that is always read, but has an effect only if `isUsed` says so. */
export const usedIf = <T>(isUsed: UseTest, setting: Setting<T>): Setting<T> => ({ ...setting, isUsed });

/** Gives a label to a `refused` or `custom` setting, or another one to a setting that several steps share. */
export const labelled = <T>(label: string, setting: Setting<T>): Setting<T> => ({ ...setting, label });

/** A setting that must be filled in, or a list that must have an item. */
export const required = <T>(setting: Setting<T>): Setting<T> => ({ ...setting, isRequired: true });

/** A setting that names a file or folder to write. Except under pan and kitchen, it must hold no unset variable. */
export const asOutput = <T>(setting: Setting<T>): Setting<T> => ({ ...setting, isOutput: true });
