import { Option } from 'commander';
import type { CommandSyntax } from './command.ts';
import { slots, wholeNumber } from './options.ts';

export const projectCommands: CommandSyntax[] = [
  {
    usage: 'init',
    description: 'Write a starter project in this folder',
    options: [
      new Option('--email <address>', "who hears a deployed stack's alarms (default: ask, on a terminal)"),
      new Option('--python', "write the starter's tasks in Python"),
    ],
    load: async () => (await import('../commands/init.ts')).init,
  },
  {
    usage: 'check',
    description: 'Load every DAG and report every mistake',
    load: async () => (await import('../commands/check.ts')).check,
  },
  {
    usage: 'dev',
    description: 'Follow every schedule, serve the console, and reload files as they change',
    options: [
      slots,
      wholeNumber(
        '--port <n>',
        'the port of the console and the API, on loopback; 0 takes any free one (default: 4380)',
        0,
        65_535,
      ),
    ],
    loadsProject: true,
    load: async () => (await import('../commands/dev.ts')).dev,
  },
];
