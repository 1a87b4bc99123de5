import { randomBytes } from 'node:crypto';
import type { NewValue } from '../../document/settings.js';
import { textOfContent } from '../../document/xml-content.js';
import type { XmlNode } from '../../document/xml.js';
import { isSecretName, replaceSpans, secretPlacesIn, secretsIn } from '../../project/secrets.js';
import { referencesIn } from '../../project/variables.js';

const STAND_IN = /\(hidden [\da-f]{8}\)/g;
/** An attribute that holds the value of a named option, as in Kafka's steps. */
const VALUE_ATTRIBUTE = /(?<=\svalue=")[^"]+/;
/** The tags of a value in a list of names and values, such as of parameters, options or headers. */
const VALUE_TAG = /value|input|^default|^attribute$/;

const isOnlyVariables = (text: string): boolean => /^(Encrypted )?(\$\{[^}]+}|%%[\w.]+%%)*$/.test(text);

/** Keeps a file's passwords from the page. The page gets a stand-in for each, which turns back into it in an edit. */
export class HiddenSecrets {
  readonly #standIns = new Map<string, string>();
  readonly #secrets = new Map<string, string>();

  /** A copy of an element with stand-ins. `declared` are the elements that a schema calls secret. */
  hide(node: XmlNode, declared: ReadonlySet<XmlNode | undefined>, isNamedSecret = false): XmlNode {
    const hasSecretName = node.children.some(
      ({ name, text }) => !VALUE_TAG.test(name) && /^[\w. -]+$/.test(text) && isSecretName(text),
    );
    const children = node.children.map((child) =>
      this.hide(child, declared, hasSecretName && VALUE_TAG.test(child.name)),
    );
    const isSecret = declared.has(node) || looksSecret(isNamedSecret ? 'secret' : node.name, node.text);
    const text = isSecret ? this.#standInFor(node.text) : this.#hideWithin(node.text);
    const startTag = node.markup.startTag.replace(VALUE_ATTRIBUTE, (value) =>
      isSecretName(node.markup.startTag) ? this.#standInFor(textOfContent(value)) : value,
    );
    return { ...node, text, children, markup: { ...node.markup, startTag } };
  }

  revealValue(value: NewValue): NewValue {
    if (typeof value === 'string') return this.#reveal(value);
    if (typeof value !== 'object') return value;
    if (Array.isArray(value)) return (value as NewValue[]).map((item) => this.revealValue(item));
    return Object.fromEntries(Object.entries(value).map(([tag, each]) => [tag, this.revealValue(each)]));
  }

  revealElement(node: XmlNode): XmlNode {
    const escape = (text: string): string => text.replace(/[&<"]/g, (each) => `&#${each.charCodeAt(0)};`);
    const startTag = node.markup.startTag.replace(STAND_IN, (standIn) => escape(this.#reveal(standIn)));
    const children = node.children.map((child) => this.revealElement(child));
    return { ...node, text: this.#reveal(node.text), children, markup: { ...node.markup, startTag } };
  }

  #standInFor(secret: string): string {
    if (!secret.trim() || isOnlyVariables(secret)) return secret;
    const standIn = this.#standIns.get(secret) ?? `(hidden ${randomBytes(4).toString('hex')})`;
    this.#standIns.set(secret, standIn);
    this.#secrets.set(standIn, secret);
    return standIn;
  }

  /** Hides a password in a URL. One that a script is putting together, or that comes from a variable, is not there. */
  #hideWithin(text: string): string {
    const isLiteral = (span: string): boolean => !span.startsWith("'") && !referencesIn(span).length;
    return replaceSpans(text, secretPlacesIn(text), (span) => (isLiteral(span) ? this.#standInFor(span) : span));
  }

  #reveal(text: string): string {
    return text.replace(STAND_IN, (standIn) => {
      const secret = this.#secrets.get(standIn);
      if (secret === undefined) throw new Error(`The password "${standIn}" is not known here. Type it again.`);
      return secret;
    });
  }
}

const looksSecret = (tag: string, text: string): boolean =>
  text.startsWith('Encrypted ') || (!/field(name)?$/.test(tag) && secretsIn([[tag, text]]).length > 0);
