import { idMistake } from '../../core/base/ids.ts';
import { limits, pastLimit } from '../../core/base/limits.ts';
import type { DagSpec } from '../../core/graph/spec.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { Dag, Site } from '../definition.ts';
import type { GroupOptions } from '../options.ts';
import { compileConf } from './compile-conf.ts';
import { readDeadline } from './compile-deadline.ts';
import { scheduleOf, skipDaysMistake } from './compile-schedule.ts';
import { compileTasks } from './compile-tasks.ts';
import { reportIdleOptions } from './idle-options.ts';
import { mailUsesIn, ownerMistake } from './mail-uses.ts';
import { isRecord, readOptions, type Report, type ReportOn } from './read-options.ts';
import { reportShadowsInScopes } from './scope-mistakes.ts';
import { dagShape, defaultsShape } from './shapes.ts';

export interface DagMistake {
  dag: string;
  task?: string;
  message: string;
  site: Site;
}

/** A spec, or else every mistake that stands in its way. */
export function compile(dag: Dag): { spec?: DagSpec; mistakes: DagMistake[] } {
  const mistakes: DagMistake[] = [];
  const reportOn: ReportOn = (task) => (message) => {
    mistakes.push({
      dag: dag.id,
      task: task && String(task.id),
      message: message.trim(),
      site: (task ?? dag).site,
    });
  };
  const report = reportOn();
  const badId = idMistake(dag.id);
  if (badId) report(badId);
  for (const task of [undefined, ...dag.tasks])
    for (const mistake of (task ?? dag).mistakes ?? []) reportOn(task)(mistake);
  if (dag.misuse) report(dag.misuse);
  else if (dag.tasks.length === 0) report('The DAG has no task. Declare one with d.task or d.shell.');

  const options = readOptions(dagShape, withoutTaskOptions(dag.options, report), report);
  const defaults = readOptions(defaultsShape, options.defaults ?? {}, report, 'defaults.');
  const hasSchedule = isRecord(dag.options) && dag.options.schedule != null;
  const spec: DagSpec = {
    id: dag.id,
    ...scheduleOf(options, isRecord(dag.options) ? dag.options : {}, report),
    timezone: options.timezone ?? 'UTC',
    datedBy: options.datedBy ?? 'start',
    skipDates: options.skipDates?.map(({ wall }) => isoOf(wall).slice(0, 10)) ?? [],
    skipDays: options.skipDays?.length ? options.skipDays : undefined,
    autoRefresh: options.autoRefresh,
    startPaused: options.startPaused ?? false,
    maxActiveRuns: options.maxActiveRuns ?? 16,
    maxActiveTasks: options.maxActiveTasks ?? 100,
    timeout: options.timeout,
    tags: options.tags ?? [],
    owner: options.owner,
    description: options.description,
    doc: options.doc,
    conf: compileConf(options.conf, hasSchedule, report),
    deadline: readDeadline(options.deadline, report),
    on: options.on?.length ? options.on : undefined,
    mail: mailUsesIn([
      dag.options,
      options.defaults,
      ...dag.groups.map((group) => (group.options as GroupOptions).defaults),
      ...dag.tasks.map((task) => task.options),
    ]),
    ...compileTasks(dag, defaults, options.timezone ?? 'UTC', reportOn),
  };
  noteReadsOfUpdates(spec);
  const docBytes = spec.tasks.reduce((sum, { doc = '' }) => sum + Buffer.byteLength(doc), 0);
  const excess = pastLimit(docBytes, limits.docBytesPerDag, "bytes of tasks' runbooks");
  if (excess) report(`${excess} Put what they share in the DAG's own "doc".`);
  if (
    (!hasSchedule || spec.once || spec.onUpdates) &&
    [spec, ...spec.tasks].some(({ deadline }) => deadline)
  ) {
    report(
      `A deadline is armed from the schedule, and this DAG has ${hasSchedule ? 'no intervals' : 'none'}. For a limit on a run, use "timeout".`,
    );
  }
  const badSkip = skipDaysMistake(spec);
  if (badSkip) report(badSkip);
  const noRecipient = ownerMistake(spec.mail, spec.owner);
  if (noRecipient) report(noRecipient);
  reportIdleOptions(dag, spec, reportOn);
  if (mistakes.length === 0) reportShadowsInScopes(dag, spec, reportOn);
  return mistakes.length > 0 ? { mistakes } : { spec: dag.refine?.(spec) ?? spec, mistakes };
}

/** A plain read of a dataset that its DAG is scheduled on means the partitions that started the run. */
function noteReadsOfUpdates({ onUpdates, tasks }: DagSpec): void {
  if (!onUpdates) return;
  for (const read of tasks.flatMap(({ reads = [] }) => reads)) {
    const isPlain = (read.window ?? read.offset ?? read.match) === undefined;
    if (isPlain && onUpdates.datasets.includes(read.dataset)) read.ofUpdates = true;
  }
}

/** A task's option on the DAG is no misspelling, so it gets advice of its own. */
function withoutTaskOptions(given: unknown, report: Report): unknown {
  if (!isRecord(given)) return given;
  const isMisplaced = (name: string): boolean =>
    Object.hasOwn(defaultsShape, name) && !Object.hasOwn(dagShape, name);
  for (const name of Object.keys(given).filter(isMisplaced))
    report(`"${name}" is an option of a task. To give it to every task, write defaults: { ${name}: … }.`);
  return Object.fromEntries(Object.entries(given).filter(([name]) => !isMisplaced(name)));
}
