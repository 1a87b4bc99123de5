import { parseDocument, visit, type Document } from 'yaml';
import { z } from 'zod';
import { FileError } from '../values/errors.js';
import { readText } from '../io/text/text-file.js';

/** Every scalar is read as text, so that no digit is lost and `007` stays as written. */
export const yamlOptions = { schema: 'failsafe', customTags: ['null' as const] };

export const flag = z.enum(['true', 'false']).transform((text) => text === 'true');
export const texts = z.record(
  z.string(),
  z
    .string()
    .nullable()
    .transform((text) => text ?? ''),
);

export function readDocument(file: string): Document {
  const document = parseDocument(readText(file), yamlOptions);
  const [error] = document.errors;
  if (error) throw new FileError({ file, line: error.linePos?.[0].line }, error.message.split('\n')[0]);
  if (!document.contents) throw new FileError({ file }, 'The file is empty.');
  visit(document, {
    Alias(_, alias) {
      // The library's message would quote what may be a password.
      if (!alias.resolve(document))
        throw new FileError({ file }, 'A value that starts with * needs quotes, or an anchor.');
    },
  });
  return document;
}

export function readYaml<T>(file: string, schema: z.ZodType<T>, content: unknown = readDocument(file).toJS()): T {
  const parsed = schema.safeParse(content);
  if (parsed.success) return parsed.data;
  throw new FileError(
    { file },
    parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'The file'}: ${message}`).join('; '),
  );
}
