/** A push changes pools, connections and callbacks with no deploy, so a function reads them from the table. */
import { settingsOfAll, type ProjectState } from '../core/releases/projects.ts';
import type { Engine, RunnerContext } from '../engine/context/engine.ts';
import { readProjects } from '../engine/records/releases.ts';

/** Brings the engine's settings up to date, in place, as every copy of the engine holds that same object. */
export async function refreshSettings({ table, settings }: RunnerContext): Promise<ProjectState[]> {
  const { projects = [] } = (await readProjects(table)) ?? {};
  // While a stack from before releases is updated, its settings are those that it was deployed with.
  if (projects.length === 0) return projects;
  const onByProject =
    projects.length > 1 ? Object.fromEntries(projects.map(({ name, on }) => [name, on])) : undefined;
  Object.assign(settings, settingsOfAll(settings, projects), { onByProject });
  return projects;
}

/** A handler that sees the settings of every push that came before its call. */
export function withFreshSettings<Event, Result>(
  engine: Engine,
  handler: (event: Event) => Promise<Result>,
): (event: Event) => Promise<Result> {
  return async (event) => {
    await refreshSettings(engine);
    return handler(event);
  };
}
