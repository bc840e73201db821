import { cpSync, existsSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { builtConsole } from '../../src/api/site-paths.ts';
import type { ReleaseAsset } from '../../src/aws/deploy/take-release.ts';
import { CONSOLE_FOLDER, OWN_FOLDER, PROVISIONS_FILE, SETTINGS_FILE } from '../../src/aws/layout.ts';
import { InputError } from '../../src/core/base/errors.ts';
import { listOf } from '../../src/core/base/words.ts';
import { defaultSettings, type Settings } from '../../src/core/graph/settings.ts';
import { settingsOfAll } from '../../src/core/releases/projects.ts';
import { DEFAULT_PROJECT } from '../../src/core/releases/release.ts';
import { openCode, requireConfig } from '../../src/local/code.ts';
import { buildRelease } from '../../src/releases/build/build-release.ts';
import { checkProject } from '../../src/releases/build/check-project.ts';
import type { CheckedProject } from '../../src/releases/build/layer-source.ts';
import { ownVersion } from '../../src/releases/build/own-version.ts';
import { lackOfWorkers, needsOfProjects, type Provisions } from '../../src/releases/stack/provisions.ts';
import { formatMistake, mergeAlike } from '../../src/runner/inspect/inspection.ts';
import { gitCommit } from '../../src/runner/project/git-commit.ts';
import { mistakesAmong, type ProjectDag } from '../../src/runner/project/project.ts';
import { bundleFetchScript, bundlePrograms } from './bundle-programs.ts';
import { openToAll } from './open-to-all.ts';
import { programs, type PackageRequest, type Packages, type Program } from './package-request.ts';

/** Builds each function's folder, which holds only the engine, and the release of the stack's own DAGs. */
export async function buildPackages(request: PackageRequest): Promise<Packages> {
  const { root, dags, otherDags, cpu, into } = request;
  const own = root === undefined ? undefined : await loadFrom(root, dags);
  const others: CheckedProject[] = [];
  for (const folder of otherDags) others.push(await loadFrom(dirname(folder), folder));
  const settings = own?.settings ?? defaultSettings;
  const projects = [...(own ? [own] : []), ...others];
  requireRunnable(own?.dags ?? [], projects, settings);
  const needs = needsOfProjects(
    projects.map((one) => ({ specs: one.dags.map(({ spec }) => spec), settings: one.settings })),
  );

  const folders = Object.fromEntries(
    programs.map((program) => [program, join(into, program)]),
  ) as Packages['folders'];
  const bin = (program: Program): string => join(folders[program], OWN_FOLDER, 'bin');
  await bundlePrograms(bin);
  for (const program of programs) writeFileSync(join(bin(program), SETTINGS_FILE), JSON.stringify(settings));
  const provisions: Provisions = {
    ...needs,
    millrace: ownVersion(),
    cpu,
    packages: [...request.packages],
    hasDags: dags !== undefined,
    settings,
  };
  writeFileSync(join(bin('api'), PROVISIONS_FILE), JSON.stringify(provisions));
  cpSync(builtConsole(), join(bin('api'), CONSOLE_FOLDER), { recursive: true });
  for (const program of programs) openToAll(folders[program]);

  const release = own && dags !== undefined ? await ownRelease(own, request) : undefined;
  return { ...needs, folders, settings, release, fetchScript: await bundleFetchScript() };
}

/** With no `dags`, it loads only the config. */
async function loadFrom(typedRoot: string, dags: string | undefined): Promise<CheckedProject> {
  for (const path of [dags ?? typedRoot, typedRoot])
    if (!existsSync(path)) throw new InputError(`There is no ${path}.`);
  const root = realpathSync(typedRoot);
  const code = openCode({ root, dags: realpathSync(dags ?? root), home: homeIn(root) });
  try {
    if (dags === undefined)
      return { root, dags: [], portable: new Map(), settings: (await requireConfig(code)).settings };
    const project = await checkProject(code, root);
    if (project.dags.length === 0) throw new InputError(`No file in ${dags} exports a DAG.`);
    return project;
  } finally {
    await code.close();
  }
}

function homeIn(root: string): string {
  return join(root, '.millrace');
}

function requireRunnable(
  own: readonly ProjectDag[],
  projects: readonly CheckedProject[],
  settings: Settings,
): void {
  const specs = new Map(projects.flatMap(({ dags }) => dags.map(({ spec }) => [spec.id, spec])));
  const files = new Map(own.map(({ spec, file }) => [spec.id, file]));
  const mistakes = mistakesAmong(
    specs,
    settingsOfAll(
      settings,
      projects.map((one) => one.settings),
    ),
  )
    .filter(({ dag }) => files.has(dag))
    .map((mistake) => ({ ...mistake, file: files.get(mistake.dag) }));
  const all = [...mergeAlike(mistakes).map(formatMistake), ...lackOfWorkers([...specs.values()], settings)];
  if (all.length > 0) throw new InputError(all.join('\n'));
}

async function ownRelease(project: CheckedProject, { cpu, packages }: PackageRequest): Promise<ReleaseAsset> {
  const { root } = project;
  const { release, graphs, layers, secrets } = await buildRelease(project, {
    name: DEFAULT_PROJECT,
    target: { cpu },
    packages,
    home: homeIn(root),
  });
  if (secrets.length > 0)
    process.stderr.write(`Millrace leaves these out, as they look like secrets: ${listOf(secrets, 10)}.\n`);
  return {
    release,
    specs: graphs.map(({ spec }) => spec),
    commit: await gitCommit(root),
    archives: Object.fromEntries(layers.map(({ hash, archive }) => [hash, archive])),
  };
}
