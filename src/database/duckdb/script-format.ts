import { standardFormat, setDataType, type ScriptFormat } from '../sql/script-format.js';

export const scriptFormat: ScriptFormat = {
  ...standardFormat,
  binaryLiteral: (hex) => `unhex('${hex}')`,
  definitions: { changeType: setDataType },
};
