import { standardSyntax, type SqlSyntax } from '../sql-text.js';

export const syntax: SqlSyntax = { ...standardSyntax, quoted: /'[^']*'|"[^"]*"|\[(?:[^\]]|\]\])*\]/ };
