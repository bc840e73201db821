import { withTouch } from '../../core/staleness/ranges.ts';
import type { Dates } from '../../core/waits/coverage.ts';
import type { Engine } from '../context/engine.ts';
import { nudge } from '../context/send.ts';
import { inTurn, nextVersion, write } from '../context/write.ts';
import { touchRecords } from '../records/touches.ts';
import type { Nudge } from '../store/nudges.ts';
import { listChange } from './list-change.ts';

/** Gives some dates of an external dataset a new version. */
export async function recordTouch(engine: Engine, dataset: string, dates: Dates): Promise<void> {
  const latest = engine.newId();
  const listed: Nudge[] = [];
  await inTurn(engine, touchRecords.keyOf(dataset), () =>
    write(engine, touchRecords, dataset, async (stored) => {
      if (stored?.value.latest === latest) return undefined;
      const versions = withTouch(stored?.value.versions ?? [], dates);
      listed.push(
        await listChange(engine, { subject: { dataset, dates }, version: nextVersion(stored), isNews: true }),
      );
      return { value: { versions, latest } };
    }),
  );
  await nudge(engine, ...listed);
}
