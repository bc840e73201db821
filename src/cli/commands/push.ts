import { sumBy } from 'es-toolkit/math';
import { InputError } from '../../core/base/errors.ts';
import { countOf, listOf, withCommas } from '../../core/base/words.ts';
import { DEFAULT_PROJECT, projectName } from '../../core/releases/release.ts';
import { buildRelease } from '../../releases/build/build-release.ts';
import { checkProject } from '../../releases/build/check-project.ts';
import { descriptionOf, findMissing, layersOf, sendAll } from '../../releases/send-release.ts';
import type { ReleasePlan } from '../../replies/releases.ts';
import { gitCommit } from '../../runner/project/git-commit.ts';
import { connect } from '../connect.ts';
import { describePlan, describeSwitch } from '../describe-plan.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, print } from '../terminal.ts';
import type { ChangeOptions } from './releases.ts';

export async function push(invocation: Invocation, options: ChangeOptions): Promise<number> {
  const { dryRun, note } = options;
  if (invocation.url === undefined)
    throw new InputError('Say where to push: give --url the URL of a deployed stack.');
  const name = projectName(options.project ?? DEFAULT_PROJECT);
  const { root, home } = invocation.paths;
  const { operations } = await connect(invocation);
  const [project, { cpu, packages, projects }, commit] = await Promise.all([
    checkProject(invocation.code(), root),
    operations.getTarget({}),
    gitCommit(root),
  ]);
  if (project.dags.length === 0 && !(options.project && projects.includes(name)))
    throw new InputError(
      'No file here exports a DAG. To take all the DAGs of a project off the stack, name it with --project.',
    );

  const built = await buildRelease(project, {
    name,
    target: { cpu },
    packages: name === DEFAULT_PROJECT ? packages : [],
    home,
  });
  const missing = await findMissing(operations, name, [...descriptionOf(built), ...layersOf(built)]);
  const layers = missing.filter(({ kind }) => kind === 'layer');
  await sendAll(missing.filter(({ kind }) => kind !== 'layer'));
  const request = { project: name, release: built.id, commit, note };
  const plan = await operations.push({ ...request, dryRun: true });
  if (
    options.project === undefined &&
    projects.some((one) => one !== name) &&
    replacesAll(plan, project.dags.length)
  )
    throw new InputError(
      `This would replace every DAG of the project "${name}". Say which project this is with --project. The stack has ${listOf(projects, 10)}.`,
    );

  const upload = {
    layers: layers.length,
    of: built.layers.length,
    bytes: sumBy(missing, ({ bytes }) => bytes),
  };
  const preview = [
    describePlan(plan),
    ...(built.secrets.length > 0
      ? [`Left out, as they look like secrets: ${listOf(built.secrets, 10)}.`]
      : []),
    `To send: ${upload.layers} of ${countOf(upload.of, 'layer')}, ${withCommas(Math.ceil(upload.bytes / 1024))} KB.`,
  ].join('\n');
  if (!invocation.json) print(preview);
  if (!dryRun) {
    await sendAll(layers);
    await operations.push({ ...request, replaces: plan.replaces });
  }
  const result = {
    state: dryRun ? 'preview' : 'done',
    ...plan,
    commit: commit ?? null,
    upload,
    secrets: built.secrets,
  };
  invocation.show(result, () => describeSwitch(plan, dryRun));
  return exitCodes.done;
}

/** It looks like a push from another project's repository, with --project forgotten. */
function replacesAll({ dags }: ReleasePlan, own: number): boolean {
  return (
    dags.some(({ change }) => change === 'removed') &&
    dags.filter(({ change }) => change === 'added').length === own
  );
}
