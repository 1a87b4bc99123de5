import { choice, flag, type Setting } from '../../../sdk/index.js';

type Compression = 'None' | 'GZip' | 'Zip';

/** The compression of Text file input and Text file output, which differ in its tag and injection key. */
export const compressionSettings = (
  tag: string,
  inject: string,
): { compression: Setting<Compression | ''>; isZipped: Setting<boolean> } => ({
  compression: choice(tag, ['', 'None', 'GZip', 'Zip'], {
    label: 'Compression',
    inject,
    suggestions: ['None', 'GZip', 'Zip'],
  }),
  isZipped: flag('file/zipped', {
    label: 'Zipped',
    about: 'Old files ask for Zip compression with this tag.',
    isLegacy: true,
  }),
});

export const compressionOf = ({
  compression,
  isZipped,
}: {
  compression: Compression | '';
  isZipped: boolean;
}): Compression => compression || (isZipped ? 'Zip' : 'None');
