/** Goes through the range of a clear, a mark or a cancel a page at a time, with one digest of all that it would touch. */
import { InputError } from '../../core/base/errors.ts';
import { itemAt } from '../../core/base/item-at.ts';
import type { RangeRequest } from '../../core/schedule/range-request.ts';
import type { Reader } from '../context/engine.ts';
import { readCursor } from '../store/page.ts';
import { digestOf } from '../store/token.ts';
import type { KnownDag } from './known-dag.ts';
import { previewPage, type PagePreview } from './preview-request.ts';
import { noSuchRun, requireEnded, selectTargets, type RunSelection, type Target } from './select-runs.ts';
import { requireMatches } from './select-tasks.ts';

export type RunRange = Pick<RangeRequest, 'next' | 'last' | 'done' | 'total'>;

export interface RangePreview {
  /** From this page on. */
  range: RunRange;
  /** Only the first page has them. */
  targets: Target[];
  page: PagePreview;
  /** Of this page and those before it. */
  digest: string;
  progress: { done: number; total: number };
  /** The cursor of the page after it. */
  next?: string;
}

/** The rest of the range, and the digest so far. */
const CURSOR = /^(\d{8}T\d{4}Z)-(\d{8}T\d{4}Z)-(\d+)-(\d+)-(\w{16})$/;

export function isPreviewCursor(cursor: string): boolean {
  return CURSOR.test(cursor);
}

export async function previewAt(
  reader: Reader,
  dag: KnownDag,
  asked: Pick<RangeRequest, 'id' | 'at' | 'action' | 'selection' | 'code'>,
  selection: RunSelection,
  cursor?: string,
): Promise<RangePreview> {
  const targets = cursor ? [] : await endedTargets(reader, dag, selection);
  const [range, before] = cursor ? rangeIn(cursor) : [rangeOf(targets), dag.state.id];
  const page = await previewPage(reader, dag, { ...asked, ...range });
  if (!cursor) {
    if (page.selected.length === 0) throw noSuchRun(dag, targets);
    requireMatches(page.selected);
    if (page.lacksItem) throw page.lacksItem;
  }
  const { last, total } = range;
  const done = range.done + page.seen;
  const digest = digestOf([before, asked.action, range, page.touched]);
  const next = page.next && [page.next, last, done, total, digest].join('-');
  return { range, targets, page, digest, progress: { done, total }, next };
}

async function endedTargets({ clock }: Reader, dag: KnownDag, selection: RunSelection): Promise<Target[]> {
  const named = await selectTargets(clock, dag, selection);
  if (!named?.[0]) throw new InputError('Say which runs: give --date, --from with --to, or --id.');
  requireEnded(dag, named[0], clock.now());
  return named.filter(({ interval }) => !interval || interval.end <= clock.now());
}

function rangeOf(targets: readonly Target[]): RunRange {
  const total = targets.length;
  return { next: itemAt(targets, 0).run, last: itemAt(targets, total - 1).run, done: 0, total };
}

function rangeIn(cursor: string): [RunRange, digest: string] {
  const [next = '', last = '', done, total, digest = ''] = readCursor(cursor, CURSOR, 'a preview');
  return [{ next, last, done: Number(done), total: Number(total) }, digest];
}
