import { z } from 'zod';
import type { ServerOperations } from '../operations/server.ts';
import { type OutputsOf, pageOf, text } from './parts.ts';

const mistake = z.object({
  file: text.optional(),
  line: z.int().optional(),
  dag: text.optional(),
  task: text.optional(),
  message: text,
});

export const serverOutputs: OutputsOf<ServerOperations> = {
  getCaller: z.object({ name: text, role: z.enum(['viewer', 'operator']) }),
  listMistakes: pageOf(mistake),
  getCode: z.object({ files: z.array(text), file: text, text, cut: z.boolean() }),
};
