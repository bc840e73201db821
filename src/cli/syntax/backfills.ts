import { Option } from 'commander';
import { limits } from '../../core/base/limits.ts';
import type { CommandSyntax } from './command.ts';
import { conf, downstream, howMany, note, slots, tasks, wholeNumber, yes } from './options.ts';

const maxRuns = wholeNumber('--max-runs <n>', 'runs at once (default: 16)', 1, limits.activeRuns);

export const startOptions = [
  note,
  maxRuns,
  wholeNumber('--workers <n>', "on a stack, workers to borrow beyond the pool's max", 0, limits.workers),
  new Option('--dry-run', 'only show the preview'),
  yes,
  new Option('--no-wait', 'only start it'),
  slots,
];

export const backfillCommands: CommandSyntax[] = [
  {
    usage: 'backfill <dag>',
    description: 'Preview a range of past intervals, ask, and run it',
    options: [
      new Option('--from <date>', 'the first interval').makeOptionMandatory(),
      new Option('--to <date>', 'the last interval').makeOptionMandatory(),
      tasks,
      new Option('--ignore-dependencies', 'run only those tasks, in their own order'),
      downstream,
      new Option('--rerun', 'also what has already succeeded'),
      new Option('--existing', 'only the intervals that have a run'),
      conf,
      ...startOptions,
    ],
    loadsProject: true,
    load: async () => (await import('../commands/backfill.ts')).backfill,
  },
  {
    usage: 'backfills [action] [id]',
    description: 'List backfills, or show, pause, resume, cancel, retry or resize one',
    options: [
      maxRuns,
      note,
      howMany('how many to list'),
      new Option('--same-code', 'resume or retry with its own release (default: the current one)'),
      new Option('--no-wait', 'only record a resume or a retry, even if no engine is running'),
      slots,
    ],
    load: async () => (await import('../commands/backfills.ts')).backfills,
  },
];
