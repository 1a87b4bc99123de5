// String operations saves its choices as Spoon shows them, in the language of whoever edited the step.

const none = ['aucun', 'nessuno', 'なし', '無し', '없음'];
const left = ['gauche', 'sinistro', '左', '왼쪽'];
const right = ['droite', 'destro', '右', '오른쪽'];

/** For each tag, the words of other languages for each of its codes. */
export const translatedChoices = {
  trim_type: { none, left, right, both: ['les deux', 'entrambi', '両方', '양쪽'] },
  padding_type: { none, left, right },
  lower_upper: {
    none,
    lower: ['minuscule', 'minuscolo', '小文字', '소문자'],
    upper: ['majuscule', 'maiuscolo', '大文字', '대문자'],
  },
  init_cap: { none: ['否', '아니오'], yes: ['j', 'o', 's', '是', '예'] },
  digits: { none, digits_only: ['uniquement', 'solo'], remove_digits: ['enlever', 'rimuovi', '제거'] },
  mask_xml: {
    none,
    escapexml: ['echapper xml', 'xmlエスケープ'],
    cdata: ['utiliser cdata', 'utilizzare cdata', 'cdataを使用'],
    unescapexml: ['supprimer échappement xml', 'xmlアンエスケープ'],
    escapesql: ['echapper sql', 'sqlエスケープ'],
    escapehtml: ['echapper html', 'htmlエスケープ'],
    unescapehtml: ['supprimer échappement html', 'htmlアンエスケープ'],
  },
  remove_special_characters: {
    none,
    cr: ['retour chariot (cr)'],
    lf: ['fin de ligne (lf)'],
    crlf: ['retour chariot et fin de ligne'],
    tab: ['tabulation', 'tab orizzontale'],
    espace: ['spazio', '공백'],
  },
};
