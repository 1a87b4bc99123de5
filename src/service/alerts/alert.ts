/** What an alert says, in no particular format. */
export interface Alert {
  subject: string;
  message: string;
  /** Tables with aligned columns. Chats do not get them, since their fonts would not keep the columns. */
  tables?: string[][];
  /** Who sends it. It has the word "samovar", which a robot that requires a keyword can be given. */
  origin: string;
  link?: Link;
  /** What a program that takes the `json` format gets beside the text. */
  record: object;
}

export interface Link {
  label: string;
  url: string;
}

/** All of an alert, for mail and the `json` format. */
export function textOf({ subject, message, tables = [], origin, link }: Alert): string {
  const lines = [subject, message, ...tables.flatMap((table) => ['', ...table]), '', origin];
  return [...lines, ...(link ? [link.url] : [])].join('\n');
}
