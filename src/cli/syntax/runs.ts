import { Option } from 'commander';
import type { CommandSyntax } from './command.ts';
import { conf, downstream, item, note, oneRun, slots, tasks, yes } from './options.ts';

const someRuns = [
  new Option('--date <date>', 'one interval'),
  new Option('--from <date>', 'the first interval of a range'),
  new Option('--to <date>', 'the last interval of a range'),
  new Option('--id <name>', 'one run, by its id'),
  new Option('--dry-run', 'only show what would be touched'),
  note,
  yes,
];

const someTasks = [
  ...someRuns,
  tasks,
  item,
  new Option('--upstream', 'also all that those tasks depend on'),
  downstream,
  new Option('--failed', 'only tasks that failed, were blocked by a failure or were cancelled'),
  new Option('--no-wait', 'only record the request, even if no engine is running'),
  slots,
];

export const runCommands: CommandSyntax[] = [
  {
    usage: 'run [dag]',
    description: 'Run one interval and wait for it; an interrupted run resumes',
    options: [...oneRun('the latest complete'), conf, note, slots],
    loadsProject: true,
    load: async () => (await import('../commands/run.ts')).run,
  },
  {
    usage: 'trigger <dag>',
    description: 'Ask for a run, without waiting for it',
    options: [
      ...oneRun('the latest complete'),
      conf,
      note,
      new Option('--dry-run', 'only say which run it means, and what would become of that'),
    ],
    loadsProject: true,
    load: async () => (await import('../commands/trigger.ts')).trigger,
  },
  {
    usage: 'clear <dag>',
    description: 'Run tasks again',
    options: [
      ...someTasks,
      new Option('--same-code', 'run the release that ran before (default: the current one)'),
    ],
    load: async () => (await import('../commands/amend.ts')).clear,
  },
  {
    usage: 'mark <dag> <state>',
    description: 'Record tasks as success, failed or skipped',
    options: someTasks,
    load: async () => (await import('../commands/amend.ts')).mark,
  },
  {
    usage: 'cancel <dag>',
    description: 'Stop the unfinished tasks of runs',
    options: someRuns,
    load: async () => (await import('../commands/amend.ts')).cancel,
  },
  {
    usage: 'signal <dag> <name>',
    description: 'Send a signal to a run, before or after its wait begins',
    options: [
      ...oneRun('the run that waits, or else the next'),
      new Option('--payload <json>', "any JSON value, which becomes the wait's output"),
      note,
    ],
    load: async () => (await import('../commands/signal.ts')).signal,
  },
  {
    usage: 'pause <dag>',
    description: 'Start no more scheduled runs',
    options: [note],
    load: async () => (await import('../commands/pause.ts')).pause,
  },
  {
    usage: 'resume <dag>',
    description: 'Follow the schedule again',
    options: [note],
    load: async () => (await import('../commands/pause.ts')).resume,
  },
];
