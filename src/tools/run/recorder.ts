import { defineStep, type StepDefinition } from '../../sdk/define-step.js';
import { custom, type Schema } from '../../document/settings.js';
import { repointed } from '../../document/connection.js';
import { nullRow } from '../../values/layout.js';

/** The same settings, with no need for their connections to exist. */
export function withoutConnections(schema: Schema): Schema {
  const blank = custom('', '', () => repointed('', ''));
  return Object.fromEntries(
    Object.entries(schema).map(([name, setting]) => [name, setting.kind === 'connection' ? blank : setting]),
  );
}

/** A mock of a step: rows pass through it, with nulls for the fields that the real one would add. */
export function recorder(real: StepDefinition): StepDefinition {
  return defineStep({
    type: real.type,
    summary: real.summary,
    settings: withoutConnections(real.settings),
    layout(context) {
      const own = real.layout?.(context);
      const onlyAdds = own && context.input.names.every((name, i) => own.fields[i]?.name === name);
      return onlyAdds ? own : context.input;
    },
    create({ input, output }) {
      const added = nullRow(output.size - input.size);
      return { row: (row) => row.concat(added) };
    },
  });
}
