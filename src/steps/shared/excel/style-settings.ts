import type { StyleChanges } from '../../../formats/excel/sheet-editor.js';
import { choice, flag, group, integer, labelled, refused, type Setting, type SettingsOf } from '../../../sdk/index.js';

/** Kettle's names for the colors, with their indexes in Excel's palette. */
const colors = {
  none: undefined,
  black: 8,
  white: 9,
  red: 10,
  bright_green: 11,
  blue: 12,
  yellow: 13,
  pink: 14,
  turquoise: 15,
  dark_red: 16,
  green: 17,
  dark_blue: 18,
  dark_yellow: 19,
  violet: 20,
  teal: 21,
  grey_25pct: 22,
  grey_50pct: 23,
  periwinklepct: 24,
  plum: 61,
  ivory: 26,
  light_turquoise: 27,
  dark_purple: 28,
  coral: 29,
  ocean_blue: 30,
  ice_blue: 31,
  turqoise: 35,
  sky_blue: 40,
  light_green: 42,
  very_light_yellow: 43,
  pale_blue: 44,
  rose: 45,
  lavender: 46,
  tan: 47,
  light_blue: 48,
  aqua: 49,
  lime: 50,
  gold: 51,
  light_orange: 52,
  orange: 53,
  blue_grey: 54,
  grey_40pct: 55,
  dark_teal: 56,
  sea_green: 57,
  dark_green: 58,
  olive_green: 59,
  brown: 60,
  grey_80pct: 63,
};
const fonts = { arial: 'Arial', courier: 'Courier New', tahoma: 'Tahoma', times: 'Times New Roman' };
const underlines = { no: 0, single: 1, single_accounting: 0x21, double: 2, double_accounting: 0x22 };
const rotations = {
  horizontal: 0,
  minus_45: 135,
  minus_90: 180,
  plus_45: 45,
  plus_90: 90,
  stacked: 255,
  vertical: 255,
};
const alignments = { left: 1, right: 3, center: 2, fill: 4, general: 0, justify: 5 };

const choiceOfKeys = <Word extends string>(tag: string, label: string, table: Record<Word, unknown>): Setting<Word> =>
  choice(tag, Object.keys(table) as Word[], { label, inject: tag.toUpperCase() });

type Color = keyof typeof colors;
type FontSettings = {
  font: Setting<keyof typeof fonts>;
  points: Setting<number>;
  color: Setting<Color>;
  fill: Setting<Color>;
};

function fontSettings(part: 'Header' | 'Row'): FontSettings {
  const prefix = part.toLowerCase();
  return {
    font: choiceOfKeys(`${prefix}_font_name`, `${part} font name`, fonts),
    points: integer(`${prefix}_font_size`, {
      label: `${part} font size`,
      default: 10,
      inject: `${part.toUpperCase()}_FONT_SIZE`,
    }),
    color: choiceOfKeys(`${prefix}_font_color`, `${part} font color`, colors),
    fill: choiceOfKeys(`${prefix}_background_color`, `${part} background color`, colors),
  };
}

const headerSettings = {
  ...fontSettings('Header'),
  isBold: flag('header_font_bold', { label: 'Header font bold', inject: 'HEADER_FONT_BOLD' }),
  isItalic: flag('header_font_italic', { label: 'Header font italic', inject: 'HEADER_FONT_ITALIC' }),
  underline: choiceOfKeys('header_font_underline', 'Header font underline', underlines),
  rotation: choiceOfKeys('header_font_orientation', 'Header font orientation', rotations),
  alignment: choiceOfKeys('header_alignment', 'Header alignment', alignments),
  height: integer('header_row_height', {
    label: 'Header height',
    inject: 'HEADER_ROW_HEIGHT',
    about: 'The height of the header row, in twentieths of a point.',
  }),
  image: labelled('Add Image', refused('header_image', 'a picture above the header')),
};

export const lookSettings = {
  headerLook: group('custom', headerSettings, { label: 'Header font' }),
  rowLook: group('custom', fontSettings('Row'), { label: 'Row font' }),
};

export const rowLookOf = ({
  font,
  points,
  color,
  fill,
}: SettingsOf<FontSettings>): StyleChanges & Required<Pick<StyleChanges, 'font'>> => ({
  font: { name: fonts[font], points, color: colors[color] },
  fill: colors[fill],
});

export function headerLookOf(header: SettingsOf<typeof headerSettings>): StyleChanges {
  const { font, fill } = rowLookOf(header);
  return {
    font: { ...font, isBold: header.isBold, isItalic: header.isItalic, underline: underlines[header.underline] },
    fill,
    rotation: rotations[header.rotation],
    alignment: alignments[header.alignment],
  };
}
