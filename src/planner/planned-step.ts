import type { Schema, SettingsOf } from '../document/settings.js';
import type { Partitioning, StepNode } from '../document/transformation.js';
import type { Variables } from '../project/variables.js';
import type { StepDefinition } from '../sdk/define-step.js';
import type { Effect } from '../sdk/effects.js';
import type { ErrorPolicy } from './error-policy.js';
import { flowOf, type WholeFlow } from './field-flow.js';
import type { NamedValue } from './read-node.js';

export interface PlannedHop {
  from: PlannedStep;
  to: PlannedStep;
}

/** The hops from a step copy to the copies of one next step. */
export interface Route<Hop> {
  target: string;
  hops: Hop[];
  /** It is set where rows must be partitioned on the way. */
  partitioning: Partitioning | undefined;
  isErrorHop: boolean;
}

/** What is known of one copy of a step from its file alone. */
export interface StepFacts {
  node: StepNode;
  type: StepDefinition;
  /** Its number among the step's copies, from 0. */
  copy: number;
  copies: number;
  variables: Variables;
  settings: SettingsOf<Schema>;
  named: readonly NamedValue[];
  /** The steps that its settings name as info steps and as targets, spelt as the steps themselves are. */
  infoSteps: readonly string[];
  targetSteps: readonly string[];
  errorPolicy: ErrorPolicy | undefined;
}

/** One copy of a step in the plan of a transformation. */
export class PlannedStep {
  readonly inputHops: PlannedHop[] = [];
  readonly routes: Route<PlannedHop>[] = [];
  #flow: WholeFlow | undefined;
  #effects: Effect[] | undefined;

  constructor(
    readonly facts: StepFacts,
    /** All the step copies of its transformation. */
    readonly plan: readonly PlannedStep[],
  ) {}

  get name(): string {
    return this.facts.node.name;
  }

  get flow(): WholeFlow {
    return (this.#flow ??= flowOf(this.facts.type, this.facts));
  }

  get effects(): Effect[] {
    const { type, settings, variables } = this.facts;
    return (this.#effects ??= type.effects?.(settings, variables) ?? []);
  }

  /** Its routes, without the error hop. */
  get mainRoutes(): Route<PlannedHop>[] {
    return this.routes.filter(({ isErrorHop }) => !isErrorHop);
  }

  /** Whether its main input comes from several steps, whose fields are then matched by position. */
  get mergesStreams(): boolean {
    const sources = this.inputHops.map(({ from }) => from.name).filter((name) => !this.facts.infoSteps.includes(name));
    return sources.some((name) => name !== sources[0]);
  }
}
