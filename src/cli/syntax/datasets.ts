import { Option } from 'commander';
import { startOptions } from './backfills.ts';
import type { CommandSyntax } from './command.ts';
import { note } from './options.ts';

const range = [
  new Option('--from <date>', 'only runs of this date or later'),
  new Option('--to <date>', 'only runs of this date or earlier'),
];

export const datasetCommands: CommandSyntax[] = [
  {
    usage: 'datasets [name]',
    description: "Show each dataset's writers, readers and latest partition",
    load: async () => (await import('../commands/datasets.ts')).datasets,
  },
  {
    usage: 'touch <dataset>',
    description: 'Record that an external dataset has changed',
    options: [
      new Option('--date <date>', 'the date that has changed'),
      new Option('--from <date>', 'the first of several'),
      new Option('--to <date>', 'the last'),
      note,
    ],
    load: async () => (await import('../commands/touch.ts')).touch,
  },
  {
    usage: 'stale [dag]',
    description: 'List the results that are out of date, and why',
    options: range,
    load: async () => (await import('../commands/stale.ts')).stale,
  },
  {
    usage: 'refresh [dag]',
    description: 'Preview what is stale, ask, and run it again in order',
    options: [...range, ...startOptions],
    loadsProject: true,
    load: async () => (await import('../commands/refresh.ts')).refresh,
  },
];
