import type { Payload } from '../../core/base/payload.ts';
import type { Draft } from '../../core/run/draft.ts';
import { releaseOf } from '../../core/run/pins.ts';
import { originOf, refOf, type ActiveTask } from '../../core/run/run.ts';
import { claim, endTry, untouchedTask, type Outcome, type TaskRecord } from '../../core/task/task-record.ts';
import type { Engine } from '../context/engine.ts';
import { update } from '../context/write.ts';
import { outputsFolder, savePayload } from '../records/payloads.ts';
import { taskRecords } from '../records/tasks.ts';

/** The scheduler is the runner of a task that runs no code of its own: it records the task's end as a try. */
export async function recordEnd(
  engine: Engine,
  run: Draft['run'],
  id: string,
  { task, fence, since, continues }: Pick<ActiveTask, 'continues' | 'task' | 'fence' | 'since'>,
  outcome: Outcome,
  given: Payload | undefined,
): Promise<TaskRecord> {
  const now = engine.clock.now();
  const output =
    given && 'json' in given ? await savePayload(engine.blobs, outputsFolder(refOf(run)), given.json) : given;
  const { id: request, origin } = originOf(run, task);
  const stored = await update(engine, taskRecords, { ...refOf(run), task: id }, (record = untouchedTask) => {
    const claimed = claim(
      record,
      { owner: 'scheduler', token: '', until: now },
      {
        fence,
        request,
        origin,
        release: releaseOf(run, task),
        continues,
        startedAt: continues ? now : (since ?? now),
      },
    );
    return claimed && endTry(claimed, { outcome, endedAt: now, output });
  });
  return stored?.value ?? untouchedTask;
}
