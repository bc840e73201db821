import { Option } from 'commander';
import type { CommandSyntax } from './command.ts';
import { howMany, note } from './options.ts';

const project = new Option('--project <name>', 'one of several projects on a stack (default: "default")');
const dryRun = new Option('--dry-run', 'only show what would change');

export const releaseCommands: CommandSyntax[] = [
  {
    usage: 'push',
    description: "Show what changes, and make the project's code the current release of a stack",
    options: [project, dryRun, note],
    load: async () => (await import('../commands/push.ts')).push,
  },
  {
    usage: 'releases',
    description: 'List the releases, with who made each and its git commit',
    options: [new Option('--project <name>', 'only those of one project'), howMany('how many to list')],
    load: async () => (await import('../commands/releases.ts')).releases,
  },
  {
    usage: 'diff <release> [newer]',
    description: 'Say how a release differs from a newer one, by default the current one',
    load: async () => (await import('../commands/releases.ts')).diff,
  },
  {
    usage: 'rollback [release]',
    description: 'Make an earlier release current, by default the one before',
    options: [project, dryRun, note],
    load: async () => (await import('../commands/releases.ts')).rollback,
  },
];
