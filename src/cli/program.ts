/** Every command and option. A command's code is loaded only when it is called, so each starts quickly. */
import { createRequire } from 'node:module';
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { limits } from '../core/limits.ts';
import { type GlobalOptions, type Invocation, withInvocation } from './invocation.ts';
import { print } from './terminal.ts';

type Action = (invocation: Invocation, options: never, ...args: never[]) => Promise<number>;

function wholeNumber(most: number, least = 1): (typed: string) => number {
  return (typed) => {
    const value = /^\s*\d+\s*$/.test(typed) ? Number(typed) : -1;
    if (value < least || value > most)
      throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
    return value;
  };
}

function oneRun(command: Command, byDefault: string): Command {
  return command
    .option('--date <date>', `the interval, as 2023-09-19 or "2023-09-19 17:30" (default: ${byDefault})`)
    .option('--id <name>', 'the run, in a DAG with no schedule');
}

function someRuns(command: Command): Command {
  return command
    .option('--date <date>', 'one interval')
    .option('--from <date>', 'the first interval of a range')
    .option('--to <date>', 'the last interval of a range')
    .option('--id <name>', 'one run, by its id')
    .option('--dry-run', 'only show what would be touched')
    .option('-y, --yes', 'do not ask first');
}

const tasksOption = [
  '--tasks <pattern>',
  'ids, or a regular expression over the whole id (default: all)',
  (one: string, all?: string[]) => [...(all ?? []), one],
] as const;

function someTasks(command: Command): Command {
  return slots(someRuns(command))
    .option(...tasksOption)
    .option('--upstream', 'also all that those tasks depend on')
    .option('--downstream', 'also all that depends on them')
    .option('--failed', 'only tasks that failed, were blocked by a failure or were cancelled')
    .option('--no-wait', 'only record the request, even if no engine is running');
}

function slots(command: Command): Command {
  return command.option('--slots <n>', 'tasks at once', wholeNumber(limits.slots));
}

export function createProgram(): Command {
  const program = new Command('millrace')
    .description('A DAG scheduler for time-series data pipelines.')
    .exitOverride()
    .option('-V, --version', 'print the version')
    .on('option:version', () => {
      const { version } = createRequire(import.meta.url)('../../../package.json') as { version: string };
      print(version);
      throw new CommanderError(0, 'commander.version', version);
    });
  const command = (usage: string, description: string, load: () => Promise<Action>): Command =>
    program
      .command(usage)
      .description(description)
      .option('--json', 'print one JSON value on stdout')
      .option('--dags <path>', 'the folder of DAG files, or one file', 'dags')
      .option('--home <dir>', 'the state folder', '.millrace')
      .action(async function (this: Command) {
        const options = this.opts<GlobalOptions>();
        process.exitCode = await withInvocation(options, async (invocation) =>
          (await load())(invocation, options as never, ...(this.processedArgs as never[])),
        );
      });
  const url = ['--url <url>', 'act on a deployed stack, or on a running "millrace dev"'] as const;
  const conf = ['--conf <json>', 'a JSON object that tasks see as ctx.conf'] as const;

  command(
    'init',
    'Write a starter project in this folder',
    async () => (await import('./commands/init.ts')).init,
  );
  command(
    'check',
    'Load every DAG and report every mistake',
    async () => (await import('./commands/check.ts')).check,
  );
  slots(
    command(
      'dev',
      'Follow every schedule, serve the API, and reload DAG files as they change',
      async () => (await import('./commands/dev.ts')).dev,
    ),
  ).option(
    '--port <n>',
    'the port of the API, on loopback; 0 takes any free one (default: 4380)',
    wholeNumber(65_535, 0),
  );
  oneRun(
    slots(
      command(
        'run [dag]',
        'Run one interval and wait for it; an interrupted run resumes',
        async () => (await import('./commands/run.ts')).run,
      ),
    ),
    'the latest complete',
  ).option(...conf);
  oneRun(
    command(
      'trigger <dag>',
      'Ask for a run, without waiting for it',
      async () => (await import('./commands/trigger.ts')).trigger,
    ),
    'the latest complete',
  ).option(...conf);

  const amend = (): Promise<typeof import('./commands/amend.ts')> => import('./commands/amend.ts');
  someTasks(command('clear <dag>', 'Run tasks again', async () => (await amend()).clear));
  someTasks(
    command(
      'mark <dag> <state>',
      'Record tasks as success, failed or skipped',
      async () => (await amend()).mark,
    ),
  );
  someRuns(command('cancel <dag>', 'Stop the unfinished tasks of runs', async () => (await amend()).cancel));
  const maxRuns = ['--max-runs <n>', 'runs at once (default: 16)', wholeNumber(limits.activeRuns)] as const;
  slots(
    command(
      'backfill <dag>',
      'Preview a range of past intervals, ask, and run it',
      async () => (await import('./commands/backfill.ts')).backfill,
    ),
  )
    .requiredOption('--from <date>', 'the first interval')
    .requiredOption('--to <date>', 'the last interval')
    .option(...tasksOption)
    .option('--ignore-dependencies', 'run only those tasks, in their own order')
    .option('--downstream', 'also all that depends on them')
    .option('--rerun', 'also what has already succeeded')
    .option(...conf)
    .option(...maxRuns)
    .option(
      '--workers <n>',
      "on a stack, workers to borrow beyond the pool's max",
      wholeNumber(limits.workers, 0),
    )
    .option('--dry-run', 'only show the preview')
    .option('-y, --yes', 'do not ask first')
    .option('--no-wait', 'only start it');
  slots(
    command(
      'backfills [action] [id]',
      'List backfills, or show, pause, resume, cancel, retry or resize one',
      async () => (await import('./commands/backfills.ts')).backfills,
    ),
  )
    .option(...maxRuns)
    .option('--limit <n>', 'how many to list', wholeNumber(limits.intervalsPerRequest), 20)
    .option('--no-wait', 'only record a resume or a retry, even if no engine is running');
  command(
    'pause <dag>',
    'Start no more scheduled runs',
    async () => (await import('./commands/pause.ts')).pause,
  );
  command(
    'resume <dag>',
    'Follow the schedule again',
    async () => (await import('./commands/pause.ts')).resume,
  );

  oneRun(
    command(
      'status [dag]',
      'Show every DAG, the runs of one, or the tasks of a run',
      async () => (await import('./commands/status.ts')).status,
    ),
    'list the runs',
  ).option('--limit <n>', 'how many runs to list', wholeNumber(limits.intervalsPerRequest), 20);
  oneRun(
    command('logs <dag> <task>', "Print a try's log", async () => (await import('./commands/logs.ts')).logs),
    'the latest run',
  )
    .option('--try <n>', 'which try (default: the latest)', wholeNumber(Number.MAX_SAFE_INTEGER))
    .option('-f, --follow', 'keep printing until the try ends');
  oneRun(
    command(
      'why <dag> [task]',
      'Say why a task or a run stands as it does',
      async () => (await import('./commands/why.ts')).why,
    ),
    'the run that is owed, or the latest',
  );
  command(
    'next <dag>',
    'Show the coming intervals and when each runs',
    async () => (await import('./commands/next.ts')).next,
  ).option('-n, --count <n>', 'how many', wholeNumber(limits.intervalsPerRequest), 5);
  command(
    'shadows [dag]',
    'Show how many runs in a row each shadow task has passed',
    async () => (await import('./commands/shadows.ts')).shadows,
  );
  command(
    'audit',
    'List the latest changes and who made them',
    async () => (await import('./commands/audit.ts')).audit,
  ).option('--limit <n>', 'how many', wholeNumber(limits.intervalsPerRequest), 20);
  oneRun(
    command(
      'signal <dag> <name>',
      'Send a signal to a run, before or after its wait begins',
      async () => (await import('./commands/signal.ts')).signal,
    ),
    'the run that waits, or else the next',
  ).option('--payload <json>', "any JSON value, which becomes the wait's output");
  command(
    'events',
    'List the latest events, and how their callbacks fared',
    async () => (await import('./commands/events.ts')).events,
  )
    .option('--limit <n>', 'how many', wholeNumber(limits.intervalsPerRequest), 20)
    .option('--log <id>', "print a callback's log");
  command(
    'zones',
    "Rank the region's zones by a cluster's spot price",
    async () => (await import('./commands/zones.ts')).zones,
  )
    .requiredOption(
      '--type <type>',
      'an instance type; give several to rank them too',
      (one: string, all?: string[]) => [...(all ?? []), one],
    )
    .option('--workers <n>', 'nodes of the first type (default: 1)', wholeNumber(100_000, 0))
    .option('--driver <type>', 'also a driver of this type');
  command(
    'savings [dag]',
    'Add up what the choice of zone has saved',
    async () => (await import('./commands/zones.ts')).savings,
  ).option('--limit <n>', 'over how many of the latest runs', wholeNumber(limits.intervalsPerRequest), 1000);
  command('pools', 'Show each pool and its holders', async () => (await import('./commands/pools.ts')).pools);
  command(
    'workers',
    'Show the worker pool, and why it last changed',
    async () => (await import('./commands/workers.ts')).workers,
  );
  command(
    'connections [action] [name]',
    'List the connections, or "test" one where tasks run',
    async () => (await import('./commands/connections.ts')).connections,
  ).option('--workers', 'on a stack, test from the worker pool');
  for (const one of program.commands) if (!['init', 'check', 'dev'].includes(one.name())) one.option(...url);
  return program;
}
