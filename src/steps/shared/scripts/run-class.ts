import { InlineStepContext } from '../../../languages/host/step-context.js';
import { ClassRun, type ClassTask } from '../../../languages/java/transform-class.js';
import type { Step } from '../../../sdk/index.js';
import { stepServices } from './step-services.js';

/** Runs a class that cannot block on the main thread, so that its rows need not be copied to another thread and back. */
export async function runClassHere(task: ClassTask, step: Step): Promise<void> {
  const context = new InlineStepContext(task.step, stepServices(step));
  step.onClose(() => context.close());
  const run = new ClassRun(task, context);
  let hasEnded = false;
  let goesOn = true;
  const needsRows = (): boolean => !hasEnded && context.next === context.rows.length;

  function takeTurn(): void {
    for (let calls = 0; goesOn && calls < step.batchRows && !needsRows(); calls++) {
      step.rowIndex = hasEnded ? -1 : context.next;
      goesOn = run.processRow();
    }
    step.rowIndex = -1;
  }

  try {
    run.init();
    while (goesOn) {
      if (needsRows()) {
        const rows = await step.input.read();
        context.rows = rows ?? [];
        context.next = 0;
        hasEnded = !rows;
      }
      const nextBefore = context.next;
      takeTurn();
      // A class that reads its rows soon waits for more. If it gave way before that, its input would pile up.
      await (context.next > nextBefore || needsRows() ? step.deliver() : step.flush());
    }
  } finally {
    run.dispose();
  }
}
