import type { CommandSyntax } from './command.ts';

export const datasetCommands: CommandSyntax[] = [
  {
    usage: 'datasets [name]',
    description: "Show each dataset's writers, readers and latest partition",
    load: async () => (await import('../commands/datasets.ts')).datasets,
  },
];
