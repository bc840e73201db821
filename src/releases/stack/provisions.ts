/** What only `cdk deploy` can give a project, and whether a stack has all that a release needs. */
import { isDeepStrictEqual } from 'node:util';
import { clip, listOf } from '../../core/base/words.ts';
import { senderOf } from '../../core/graph/mail.ts';
import { defaultSettings, type Settings } from '../../core/graph/settings.ts';
import type { DagSpec, TaskSpec } from '../../core/graph/spec.ts';
import { DEFAULT_PROJECT, type Release } from '../../core/releases/release.ts';

/** The settings that hold for a whole stack, and so come with its deploy. */
const STACK_SETTINGS = ['workers', 'backfillShare', 'retention'] as const;

export interface Needs {
  /** What ready-made jobs need, each once. */
  needs: unknown[];
  /** The addresses from which `email()` callbacks send by SES. */
  senders: string[];
  /** The DAGs with a deadline that asks for an alarm of its own. */
  alarmedDags: string[];
}

/** What a stack was deployed with. */
export interface Provisions extends Needs {
  millrace: string;
  cpu: 'arm64' | 'x64';
  /** The construct's further npm packages, which are for the default project. */
  packages: string[];
  /** It has `dags` of its own, whose config gave it its settings. */
  hasDags: boolean;
  settings: Settings;
}

/** A project, as far as its needs go. */
export interface Needy {
  specs: readonly DagSpec[];
  settings: Settings;
}

export function needsOfProjects(projects: readonly Needy[]): Needs {
  const specs = projects.flatMap((project) => project.specs);
  const needs = specs.flatMap(({ tasks }) =>
    tasks.flatMap((task) => (task.needs === undefined ? [] : [task.needs])),
  );
  const senders = projects.flatMap(({ settings, specs: own }) =>
    [settings, ...own]
      .flatMap(({ mail = [] }) => mail)
      .filter(({ connection }) => connection === undefined)
      .map((use) => senderOf(use, settings.connections).address),
  );
  return {
    needs: [...new Map(needs.map((need) => [JSON.stringify(need), need])).values()],
    senders: [...new Set(senders)].sort(),
    alarmedDags: specs
      .filter((spec) => [spec, ...spec.tasks].some(({ deadline }) => deadline?.alarm))
      .map(({ id }) => id),
  };
}

function tasksThat(specs: readonly DagSpec[], matches: (task: TaskSpec) => unknown): string[] {
  return specs.flatMap(({ id, tasks }) => tasks.filter(matches).map((task) => `${id}/${task.id}`));
}

/** Says so if some tasks need a worker, and the stack may have none. */
export function lackOfWorkers(specs: readonly DagSpec[], { workers }: Settings): string[] {
  const tasks = workers.max === 0 ? tasksThat(specs, ({ onWorkers }) => onWorkers) : [];
  return tasks.length === 0
    ? []
    : [
        `workers.max is 0 in the config, and these tasks need a worker: ${listOf(tasks)}. Raise it, or give them runOn: 'lambda'.`,
      ];
}

/** One sentence for each thing that a release cannot run without. */
export function whatStackLacks(stack: Provisions, { target }: Release, project: Needy): string[] {
  const wanted = needsOfProjects([project]);
  const granted = new Set(stack.needs.map((need) => JSON.stringify(need)));
  const jobs = wanted.needs.map((need) => JSON.stringify(need)).filter((need) => !granted.has(need));
  const { cpu, millrace = '' } = target;
  return [
    ...(cpu === stack.cpu ? [] : [`The release is for ${String(cpu)}, and the stack runs on ${stack.cpu}.`]),
    ...(millrace.localeCompare(stack.millrace, 'en', { numeric: true }) > 0
      ? [`The release was made by Millrace ${millrace}, and the stack runs ${stack.millrace}.`]
      : []),
    ...jobs.map((need) => {
      const tasks = tasksThat(project.specs, (task) => JSON.stringify(task.needs) === need);
      return `It has no container or grant for ${listOf(tasks, 5)}: ${clip(need, 200)}`;
    }),
    ...wanted.senders
      .filter((one) => !stack.senders.includes(one))
      .map((one) => `It may not send email from ${one}.`),
    ...wanted.alarmedDags
      .filter((one) => !stack.alarmedDags.includes(one))
      .map((one) => `It has no alarm for the deadlines of ${one}.`),
    ...lackOfWorkers(project.specs, stack.settings),
  ];
}

/** A project may leave the stack's settings unsaid, unless it is the one that gave them. */
export function settingsToDeploy(stack: Provisions, project: string, settings: Settings): string[] {
  const maySkip = !stack.hasDags || project !== DEFAULT_PROJECT;
  return STACK_SETTINGS.filter(
    (name) =>
      !isDeepStrictEqual(settings[name], stack.settings[name]) &&
      !(maySkip && isDeepStrictEqual(settings[name], defaultSettings[name])),
  ).map((name) => `The config's "${name}" differs from the stack's, which holds for all of its projects.`);
}
