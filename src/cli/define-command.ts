import type { CommandModule, InferredOptionTypes, Options } from 'yargs';

interface Command<Given extends Record<string, Options>, Positional> {
  /** In yargs' form, such as `run <file> [arguments..]`. */
  usage: string;
  summary: string;
  options: Given;
  /** Returns the exit code. It imports what it needs lazily, so that other commands start faster. */
  run(argv: InferredOptionTypes<Given> & Positional): number | Promise<number>;
}

export function defineCommand<const Given extends Record<string, Options>, Positional>(
  command: Command<Given, Positional>,
): CommandModule {
  return {
    command: command.usage,
    describe: command.summary,
    builder: command.options,
    async handler(argv) {
      process.exitCode = await command.run(argv as unknown as Arguments<Given, Positional>);
    },
  };
}

/** What a command's `run` gets: its options, and its positional arguments. */
export type Arguments<Given extends Record<string, Options>, Positional> = InferredOptionTypes<Given> & Positional;
