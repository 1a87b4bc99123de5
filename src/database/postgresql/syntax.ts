import { standardSyntax, type SqlSyntax } from '../sql-text.js';

export const syntax: SqlSyntax = {
  quoted: /(?<![\w$])[eE]'(?:[^'\\]+|\\[^]|'')*(?:'|$)|'[^']*'|"[^"]*"/,
  comment: standardSyntax.comment,
  body: /(?<![\w$])\$(?<tag>[A-Za-z_]\w*|)\$[^]*?\$\k<tag>\$/,
};
