// src/values/errors.ts sets this, which V8 has and other engines ignore.
interface ErrorConstructor {
  stackTraceLimit: number;
}
