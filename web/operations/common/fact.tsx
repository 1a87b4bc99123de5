import { Children, type ReactNode } from 'react';

/** An item of a list of facts. It is left out if it has no content. */
export function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  if (!Children.toArray(children).some(Boolean)) return undefined;
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
