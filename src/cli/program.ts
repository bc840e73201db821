import { createRequire } from 'node:module';
import { Command, CommanderError, type Option } from 'commander';
import { withInvocation, type GlobalOptions } from './invocation.ts';
import { backfillCommands } from './syntax/backfills.ts';
import type { CommandSyntax } from './syntax/command.ts';
import { datasetCommands } from './syntax/datasets.ts';
import { lookingCommands } from './syntax/looking.ts';
import { everywhere, url } from './syntax/options.ts';
import { projectCommands } from './syntax/project.ts';
import { releaseCommands } from './syntax/releases.ts';
import { resourceCommands } from './syntax/resources.ts';
import { runCommands } from './syntax/runs.ts';
import { print } from './terminal.ts';

const groups: [heading: string, commands: CommandSyntax[], shared: Option[]][] = [
  ['The project:', projectCommands, everywhere],
  ['Running:', runCommands, [url, ...everywhere]],
  ['Backfilling:', backfillCommands, [url, ...everywhere]],
  ['Keeping data up to date:', datasetCommands, [url, ...everywhere]],
  ['Releasing:', releaseCommands, [url, ...everywhere]],
  ['Looking:', lookingCommands, [url, ...everywhere]],
  ['What tasks draw on:', resourceCommands, [url, ...everywhere]],
];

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
  for (const [heading, commands, shared] of groups) {
    program.commandsGroup(heading);
    for (const syntax of commands) addCommand(program, syntax, shared);
  }
  return program.commandsGroup('Help:').helpCommand('help [command]', "List a command's options");
}

function addCommand(
  program: Command,
  { usage, description, options = [], loadsProject, load }: CommandSyntax,
  shared: Option[],
): void {
  const command = program.command(usage).description(description);
  for (const option of [...options, ...shared]) command.addOption(option);
  command.showHelpAfterError(
    `Usage: millrace ${usage} [options]. "millrace help ${command.name()}" lists them.`,
  );
  command.action(async () => {
    const given = command.opts<GlobalOptions>();
    process.exitCode = await withInvocation(given, placeOf(command), async (invocation) => {
      if (loadsProject && invocation.url === undefined) invocation.code();
      return (await load())(invocation, given as never, ...(command.processedArgs as never[]));
    });
  });
}

function placeOf(command: Command): string[] {
  return ['url', 'dags', 'home']
    .filter((name) => command.getOptionValueSource(name) === 'cli')
    .map((name) => `--${name} '${String(command.getOptionValue(name)).replaceAll("'", "'\\''")}'`);
}
