/** Adds to a call's result what the task has left: its XComs, the tasks that it skips, and what people may want to see. */
import type { TryResult } from '../sandbox.ts';
import type { DagFacts, TaskFacts } from './facts.ts';
import type { Heard } from './supervisor.ts';
import { RETURN_VALUE } from './xcoms.ts';

const SKIPS = 'skipmixin_key';
const LINK = '_link_';

export function withWhatItLeft(
  result: TryResult,
  { xcoms, length, rendered = {} }: Heard,
  task: TaskFacts,
  dag: DagFacts,
): TryResult {
  if (result.kind === 'lost') return result;
  const values = [...xcoms.own].filter(([key]) => key !== RETURN_VALUE);
  const links = values.flatMap(([key, json]) =>
    key.startsWith(LINK) ? [[key.slice(LINK.length), JSON.parse(json)] as const] : [],
  );
  const templates = Object.entries(rendered).filter(([, value]) => !isEmpty(value));
  const details = { templates: Object.fromEntries(templates), links: Object.fromEntries(links) };
  const left = {
    values: values.length > 0 ? JSON.stringify(values) : undefined,
    details: templates.length + links.length > 0 ? JSON.stringify(details) : undefined,
  };
  if (result.kind !== 'succeeded') return { ...result, ...left };
  const output = xcoms.own.get(RETURN_VALUE);
  return {
    ...result,
    ...left,
    output: output === 'null' ? undefined : output,
    length,
    skips: skippedBy(xcoms.own.get(SKIPS), task, dag),
  };
}

function isEmpty(value: unknown): boolean {
  return value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

function skippedBy(
  json: string | undefined,
  { task_id }: TaskFacts,
  { tasks }: DagFacts,
): string[] | undefined {
  if (json === undefined) return undefined;
  const { skipped, followed = [] } = JSON.parse(json) as { skipped?: string[]; followed?: string[] };
  const isFollowed = new Set(followed);
  return (
    skipped ??
    tasks.flatMap((other) =>
      other.upstream_task_ids.includes(task_id) && !isFollowed.has(other.task_id) ? other.task_id : [],
    )
  );
}
