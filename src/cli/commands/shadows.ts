import { clip, countOf } from '../../core/words.ts';
import { type ShadowView, viewShadows } from '../../engine/queries/shadows.ts';
import { everyDag, fromState } from '../find-dag.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, oneLine, table } from '../terminal.ts';

export async function shadows(
  invocation: Invocation,
  _options: unknown,
  id: string | undefined,
): Promise<number> {
  const { engine } = await invocation.workspace();
  const views: ShadowView[] = [];
  for (const dag of id === undefined ? await everyDag(invocation) : [await fromState(invocation, id)]) {
    views.push(...(await viewShadows(engine, dag)));
  }
  invocation.show(views, () => {
    const rows = views.map(({ dag, task, verifies, streak, since, lastFailure }) => [
      dag,
      task,
      verifies ? `${countOf(streak, 'run')}${since ? `, since ${since}` : ''}` : 'it has no verify',
      lastFailure ? `${lastFailure.date}: ${clip(oneLine(lastFailure.reason), 80)}` : 'none',
    ]);
    return rows.length > 0
      ? table(['DAG', 'TASK', 'PASSED IN A ROW', 'LAST FAILURE'], rows)
      : 'There is no shadow task.';
  });
  return exitCodes.done;
}
