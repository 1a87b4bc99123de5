import type { ConnectionDefinition } from '../../document/connection.js';
import type { XmlNode } from '../../document/xml.js';
import { usedValues, type InspectedNode } from '../../planner/findings/inspected-node.js';
import { decryptPassword, isSecretName, maskSecrets } from '../../project/secrets.js';
import type { Definition } from '../../project/workspace.js';
import { escapeRegExp } from '../../values/text.js';

/** These variables take effect even if no file names them. */
const PLATFORM_NAME = /^(KETTLE_|SAMOVAR_|user\.|file\.|java\.)/;

const textsIn = ({ text, children }: XmlNode): string[] => [text, ...children.flatMap(textsIn)];

/** Finds the variables that a test needs. Those that only connections use are left out, because a test opens none. */
export class NeededVariables {
  readonly #texts: string[] = [];
  readonly #passwords = new Set<string>();

  add({ parameters }: Definition, nodes: readonly InspectedNode[]): void {
    this.#texts.push(...parameters.map(({ defaultValue }) => defaultValue));
    for (const inspected of nodes) {
      this.#texts.push(textsIn(inspected.node.xml).join('\n'));
      const connections = usedValues<ConnectionDefinition>(inspected, 'connection');
      for (const each of [...usedValues<string>(inspected, 'secret'), ...connections.map(({ password }) => password)])
        if (each) this.#passwords.add(each);
    }
  }

  /** Selects the `given` variables that the files refer to, directly or through other variables. */
  among(given: Record<string, string>, parameters: Record<string, string>): string[] {
    const texts = [...this.#texts, ...Object.values(parameters)];
    const unneeded = new Set(Object.keys(given));
    const isNamed = (name: string): boolean => {
      // A script names a variable without braces.
      const word = new RegExp(`(?<![\\w.])${escapeRegExp(name)}(?![\\w.])`);
      return PLATFORM_NAME.test(name) || texts.some((text) => word.test(text));
    };
    let name = [...unneeded].find(isNamed);
    while (name !== undefined) {
      unneeded.delete(name);
      texts.push(given[name]);
      name = [...unneeded].find(isNamed);
    }
    return Object.keys(given).filter((each) => !unneeded.has(each));
  }

  isSecret(name: string, value: string): boolean {
    return isSecretName(name) || this.#passwords.has(decryptPassword(value)) || maskSecrets(value) !== value;
  }
}
