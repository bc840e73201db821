import { Option } from 'commander';
import type { CommandSyntax } from './command.ts';
import { howMany, item, oneRun, wholeNumber } from './options.ts';

export const lookingCommands: CommandSyntax[] = [
  {
    usage: 'status [dag]',
    description: 'Show every DAG, the runs of one, or the tasks of a run',
    options: [
      ...oneRun('list the runs'),
      howMany('how many runs to list'),
      new Option('--failed', 'list every failed run that nobody has repaired, however old'),
    ],
    load: async () => (await import('../commands/status.ts')).status,
  },
  {
    usage: 'why <dag> [task]',
    description: 'Say why a task or a run stands as it does',
    options: [...oneRun('the run that is owed, or the latest'), item],
    load: async () => (await import('../commands/why.ts')).why,
  },
  {
    usage: 'logs <dag> <task>',
    description: "Print a try's log",
    options: [
      ...oneRun('the latest run'),
      item,
      wholeNumber('--try <n>', 'which try (default: the latest)', 1, Number.MAX_SAFE_INTEGER),
      new Option('-f, --follow', 'keep printing until the try ends'),
    ],
    load: async () => (await import('../commands/logs.ts')).logs,
  },
  {
    usage: 'output <dag> <task>',
    description: "Print a task's whole output, as JSON",
    options: [...oneRun('the latest run'), item],
    load: async () => (await import('../commands/output.ts')).output,
  },
  {
    usage: 'next <dag>',
    description: 'Show the coming intervals and when each runs',
    options: [howMany('how many', 5, '-n, --count <n>')],
    loadsProject: true,
    load: async () => (await import('../commands/next.ts')).next,
  },
  {
    usage: 'shadows [dag]',
    description: 'Show how many runs in a row each shadow task has passed',
    load: async () => (await import('../commands/shadows.ts')).shadows,
  },
  {
    usage: 'events',
    description: 'List the latest events, and how their callbacks fared',
    options: [
      howMany('how many'),
      new Option('--dag <dag>', 'only those of one DAG'),
      new Option('--type <type>', 'only those of a type, such as run.failed or deadline'),
      new Option('--failing', 'only those whose callback or alert is failing'),
      new Option('--log <id>', "print a callback's log"),
    ],
    load: async () => (await import('../commands/events.ts')).events,
  },
  {
    usage: 'audit',
    description: 'List the latest changes and who made them',
    options: [howMany('how many')],
    load: async () => (await import('../commands/audit.ts')).audit,
  },
];
