import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ProjectFiles, sourcesOf } from '../../src/api/project-files.ts';
import { builtConsole } from '../../src/api/site-paths.ts';
import { consoleLayout } from '../../src/aws/layout.ts';

/** Puts the console beside the API's program, with just those of the project's files that it may show. */
export function addConsole(project: ProjectFiles, folder: string): void {
  cpSync(builtConsole(), join(folder, consoleLayout.site), { recursive: true });
  const sources = [...project.dags.keys()].map((dag) => [dag, sourcesOf(project, dag)] as const);
  for (const path of new Set(sources.flatMap(([, paths]) => paths)))
    cpSync(join(project.root, path), join(folder, consoleLayout.sources, path));
  const listing = sources.map(([dag, [file, ...inputs]]) => [dag, { file, inputs }]);
  writeFileSync(join(folder, consoleLayout.listing), JSON.stringify(listing));
}
