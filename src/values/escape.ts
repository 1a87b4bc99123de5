// Escaping, as Apache Commons Lang 2 does it for Kettle.
import { characterEntitiesHtml4 } from 'character-entities-html4';

const xmlEntities = { quot: '"', amp: '&', lt: '<', gt: '>', apos: "'" };

function escaper(entities: Record<string, string>): (text: string) => string {
  const names = new Map(Object.entries(entities).map(([name, character]) => [character, `&${name};`]));
  const escaped = (character: string): string =>
    names.get(character) ?? (character === "'" ? character : `&#${character.codePointAt(0)};`);
  return (text) => text.replace(/["&'<>\x80-\u{10ffff}]/gu, escaped);
}

function unescaper(entities: Record<string, string>): (text: string) => string {
  const unescaped = (whole: string, number: string | undefined, name: string): string => {
    if (number === undefined) return Object.hasOwn(entities, name) ? entities[name] : whole;
    const code = Number(`0${number}`);
    return code > 0x10ffff ? whole : String.fromCodePoint(code);
  };
  return (text) => text.replace(/&(?:#(x[\da-f]+|\d+)|(\w+));/gi, unescaped);
}

export const escapeXml = escaper(xmlEntities);
export const unescapeXml = unescaper(xmlEntities);
export const escapeHtml = escaper(characterEntitiesHtml4);
export const unescapeHtml = unescaper(characterEntitiesHtml4);
export const escapeSql = (text: string): string => text.replaceAll("'", "''");
export const cdata = (text: string): string => `<![CDATA[${text.replaceAll(']]>', ']]]]><![CDATA[>')}]]>`;
