import { TypeGuess } from '../../values/type-guess.js';
import { defineClass } from '../jdk/types.js';
import { ValueMeta } from './rows.js';

class Advice {
  constructor(readonly meta: ValueMeta) {}
}

declare module '../jdk/signatures.js' {
  interface Held {
    StringEvaluator: TypeGuess;
    StringEvaluationResult: Advice;
  }
}

defineClass(
  'StringEvaluator',
  'org.pentaho.di.core.util.StringEvaluator',
  { heldBy: TypeGuess },
  {
    'new(boolean=)': (trims = true) => new TypeGuess(trims),
    'void evaluateString(String?)': (self, text) => self.add(text),
    'int getCount()': (self) => self.count,
    'int getMaxLength()': (self) => self.longest,
    'StringEvaluationResult getAdvicedResult()': (self) => new Advice(new ValueMeta(self.best())),
  },
);

defineClass(
  'StringEvaluationResult',
  'org.pentaho.di.core.util.StringEvaluationResult',
  { heldBy: Advice },
  { 'ValueMeta getConversionMeta()': (self) => self.meta },
);
