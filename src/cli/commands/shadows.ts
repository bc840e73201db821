import { clip, countOf } from '../../core/base/words.ts';
import { itemsOf } from '../../engine/store/page.ts';
import type { ShadowView } from '../../replies/tasks.ts';
import { connect } from '../connect.ts';
import { namedOrEvery } from '../every-dag.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, oneLine, table } from '../terminal.ts';

export async function shadows(
  invocation: Invocation,
  _options: unknown,
  id: string | undefined,
): Promise<number> {
  const { operations } = await connect(invocation);
  const views: ShadowView[] = [];
  for (const dag of await namedOrEvery(operations, id)) {
    views.push(...(await itemsOf((page) => operations.listShadows({ dag, ...page }))));
  }
  invocation.show(views, () => {
    const rows = views.map(({ dag, task, verifies, streak, since, lastFailure }) => [
      dag,
      task,
      verifies ? `${countOf(streak, 'run')}${since ? `, since ${since}` : ''}` : 'it has no verify',
      lastFailure ? `${lastFailure.name}: ${clip(oneLine(lastFailure.reason), 80)}` : 'none',
    ]);
    return rows.length > 0
      ? table(['DAG', 'TASK', 'PASSED IN A ROW', 'LAST FAILURE'], rows)
      : 'There is no shadow task.';
  });
  return exitCodes.done;
}
