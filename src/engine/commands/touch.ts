/** Records that dates of an external dataset have changed. */
import { InputError, NotFoundError } from '../../core/base/errors.ts';
import { datasetNameMistake, normalId } from '../../core/base/ids.ts';
import { enforceLimit, limits } from '../../core/base/limits.ts';
import { clip, suggest } from '../../core/base/words.ts';
import { isExternal } from '../../core/graph/settings.ts';
import { DAY } from '../../core/time/duration.ts';
import { parseMoment } from '../../core/time/moment.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { Dates } from '../../core/waits/coverage.ts';
import type { DatasetTouch } from '../../replies/datasets.ts';
import type { Engine } from '../context/engine.ts';
import { audit, noteOf } from '../effects/audit.ts';
import { recordTouch } from '../effects/record-touch.ts';
import { lookupOf } from '../reads/lookup.ts';
import type { NoteOption } from '../records/audit.ts';
import { NO_DAG } from '../store/keys.ts';

export interface TouchOptions extends NoteOption {
  date?: string | Date;
  /** Every date from one to the other, both included. */
  from?: string | Date;
  to?: string | Date;
}

export async function touch(engine: Engine, typed: string, options: TouchOptions): Promise<DatasetTouch> {
  const dataset = await requireExternal(engine, typed);
  const dates = datesOf(options);
  const touched = { dataset, from: dates.first, to: dates.last };
  await audit(engine, NO_DAG, { action: 'touch', details: touched, note: noteOf(engine, options) });
  await recordTouch(engine, dataset, dates);
  return touched;
}

async function requireExternal(engine: Engine, typed: string): Promise<string> {
  const name = normalId(typed);
  if (isExternal(engine.settings, name)) return name;
  const [writer] = datasetNameMistake(name) ? [] : await lookupOf(engine).writers(name);
  if (writer)
    throw new InputError(
      `"${name}" is not external: ${writer.task} in ${writer.dag.state.id} writes it. To say that it has changed, clear that task, or mark it a success.`,
    );
  throw new NotFoundError(
    `The config has no external dataset "${clip(typed, 100)}". ${suggest(name, Object.keys(engine.settings.datasets ?? {}))}`,
  );
}

function datesOf({ date, from, to }: TouchOptions): Dates {
  if (date !== undefined && (from ?? to) !== undefined)
    throw new InputError('Give --date, or --from with --to, and not both.');
  const [first, last] = [date ?? from, date ?? to].map((typed) => {
    if (typed === undefined)
      throw new InputError('Say which dates have changed: give --date, or --from with --to.');
    const { text, wall, wholeDay, offset } = parseMoment(typed);
    if (wholeDay || (wall % DAY === 0 && !offset)) return wall;
    throw new InputError(
      `An external dataset has one partition for each date, so give "${text}" with no time.`,
    );
  }) as [number, number];
  const dates = { first: isoOf(first).slice(0, 10), last: isoOf(last).slice(0, 10) };
  if (first > last) throw new InputError(`The range is reversed: ${dates.first} is after ${dates.last}.`);
  enforceLimit((last - first) / DAY + 1, limits.datesPerTouch, 'dates', 'Split the range.');
  return dates;
}
