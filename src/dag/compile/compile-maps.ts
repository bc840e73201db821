/** What `each` makes of a DAG's tasks and groups. */
import { itemAt } from '../../core/base/item-at.ts';
import { limits, pastLimit } from '../../core/base/limits.ts';
import type { DagSpec, MapSpec, TaskSpec } from '../../core/graph/spec.ts';
import type { Dag, GroupDefinition, TaskDefinition } from '../definition.ts';
import { pathOf, type Groups, type GroupSetting } from './compile-groups.ts';
import type { Options } from './compile-task.ts';
import { isRecord, type ReportOn } from './read-options.ts';

/** Larger slices need fewer steps of their run, and smaller ones are quicker to step. */
const LARGEST_SLICE = 1_000;

type EachGiven = Pick<Options, 'each' | 'maxActiveItems' | 'tolerate'>;

/** Notes in each task's spec the map that it runs for, and returns the maps. */
export function compileMaps(
  dag: Dag,
  options: readonly Options[],
  groups: Groups,
  specs: TaskSpec[],
  reportOn: ReportOn,
): DagSpec['maps'] {
  const indexOf = new Map(specs.map(({ id }, index) => [id, index]));
  const mappedAround = (group: string | undefined): GroupSetting | undefined =>
    pathOf(groups, group).find((one) => one.options.each);
  const maps: [string, MapSpec][] = [];

  function add(where: TaskDefinition | GroupDefinition, given: EachGiven, tasksOfItem = 1): void {
    const { each, maxActiveItems, tolerate } = given;
    const report = reportOn(where);
    const around = mappedAround(where.group)?.definition.id;
    for (const [name, value] of Object.entries({ maxActiveItems, tolerate })) {
      const cause =
        around === undefined
          ? 'there is no "each"'
          : `the items are those of the group "${around}". Give it there`;
      if (value !== undefined && !isGiven(where, 'each')) report(`${name}: It does nothing, as ${cause}.`);
    }
    if (!each) return;
    if (around !== undefined)
      report(
        `each: It is inside "${around}", which has "each" already. Have one task return a flat list of all the items.`,
      );
    const task = 'maker' in each ? indexOf.get(each.maker.id) : undefined;
    if ('maker' in each && groups.has(each.maker.id))
      report(
        `each: "${each.maker.id}" is a group, which has no output unless it returns a task's handle. Return one, or give it here.`,
      );
    if (task !== undefined && itemAt(specs, task).shadow)
      report(`each: "${itemAt(specs, task).id}" is a shadow task, so no task may read its output.`);
    const list = 'json' in each ? each : { task: task ?? 0 };
    const sliceSize = Math.min(LARGEST_SLICE, Math.floor(limits.tasksPerDag / tasksOfItem));
    maps.push([String(where.id), { list, maxActiveItems, tolerate, sliceSize }]);
  }

  for (const { definition, options: given, tasks } of groups.values()) {
    add(definition, given, tasks.length);
    const excess =
      given.each && pastLimit(tasks.length, limits.tasksPerMappedGroup, 'tasks in a group with "each"');
    if (excess) reportOn(definition)(`${excess} Split the group.`);
  }
  for (const [at, task] of dag.tasks.entries()) {
    const given = itemAt(options, at);
    add(task, given);
    const spec = specs[indexOf.get(String(task.id)) ?? -1];
    const map = mappedAround(task.group)?.definition.id ?? (given.each && String(task.id));
    if (!spec || map === undefined) continue;
    spec.map = map;
    if (spec.teardown)
      reportOn(task)(
        `teardown: It cannot run for each item of "${map}". Declare one teardown after all the items, with no "each".`,
      );
    if (spec.triggers)
      reportOn(task)(
        `A trigger cannot run for each item of "${map}". Pass the list in its "conf", and use "each" in the other DAG.`,
      );
    if (spec.awaits && !('for' in spec.awaits || 'until' in spec.awaits))
      reportOn(task)(
        `Every item of "${map}" would wait for the same thing. Declare it outside the group, and name it in "after".`,
      );
  }
  return maps.length > 0 ? Object.fromEntries(maps) : undefined;
}

function isGiven({ options }: { options: unknown }, name: string): boolean {
  return isRecord(options) && options[name] !== undefined;
}
