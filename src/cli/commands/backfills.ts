import { steerings } from '../../core/backfills/steer.ts';
import { InputError } from '../../core/base/errors.ts';
import { suggest } from '../../core/base/words.ts';
import type { NoteOption } from '../../engine/records/audit.ts';
import { refOfBackfill } from '../../engine/records/subscriptions.ts';
import { stepBackfill } from '../../engine/steps/backfills/step-backfill.ts';
import { itemsOf } from '../../engine/store/page.ts';
import { connect, connectWithConfig } from '../connect.ts';
import { describeBackfill, describeProgress } from '../describe-backfill.ts';
import { stateWord, timeIn } from '../describe.ts';
import { followBackfill } from '../follow-backfill.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, oneLine, table, tell } from '../terminal.ts';

const ACTIONS = ['list', 'show', ...steerings];

interface Options extends NoteOption {
  limit: number;
  maxRuns?: number;
  sameCode?: boolean;
  slots?: number;
  wait: boolean;
}

export async function backfills(
  invocation: Invocation,
  options: Options,
  action = 'list',
  id?: string,
): Promise<number> {
  if (!ACTIONS.includes(action))
    throw new InputError(`There is no "backfills ${action}". ${suggest(action, ACTIONS)}`);
  if (options.note !== undefined && (action === 'list' || action === 'show'))
    throw new InputError(`"backfills ${action}" changes nothing, so it takes no --note.`);
  if (options.sameCode && (action === 'list' || action === 'show'))
    throw new InputError('Only "resume" and "retry" take --same-code.');
  const connection = await (action === 'cancel' ? connectWithConfig : connect)(invocation);
  const { operations, local, isServed } = connection;
  if (action === 'list') {
    invocation.show(await itemsOf(operations.listBackfills, options.limit), (all) => {
      const rows = all.map((one) => [
        one.id,
        one.kind === 'refresh' ? '(refresh)' : one.dag,
        `${timeIn('UTC', one.first)} to ${timeIn('UTC', one.last)}`,
        stateWord(one.state),
        describeProgress(one),
        oneLine(one.who),
      ]);
      return rows.length > 0
        ? table(['BACKFILL', 'DAG', 'INTERVAL STARTS', 'STATE', 'PROGRESS', 'BY'], rows)
        : 'There is no backfill yet.';
    });
    return exitCodes.done;
  }
  if (id === undefined) throw new InputError(`Name the backfill: millrace backfills ${action} ID.`);
  let view = await (action === 'show'
    ? operations.getBackfill({ id })
    : operations.steerBackfill({
        id,
        action,
        maxRuns: options.maxRuns,
        note: options.note,
        sameCode: options.sameCode,
      }));
  if (view.release && (action === 'resume' || action === 'retry'))
    tell(`It goes on with ${options.sameCode ? 'its own' : 'the current'} code: release ${view.release}.`);
  const isLeftAlone = local !== undefined && !isServed(refOfBackfill(view));
  if (isLeftAlone && options.wait && (action === 'resume' || action === 'retry'))
    return followBackfill(invocation, connection, view, options.slots);
  if (isLeftAlone && action === 'cancel') {
    await stepBackfill(local.engine, view.id);
    view = await operations.getBackfill({ id });
  }
  invocation.show(view, describeBackfill);
  return exitCodes.done;
}
