/** A task's output: whole if that fits a reply, and as text in pieces whatever its size. */
import { LRUCache } from 'lru-cache';
import { ChangedError } from '../../core/base/errors.ts';
import { limits } from '../../core/base/limits.ts';
import type { Payload } from '../../core/base/payload.ts';
import { stateOf } from '../../core/run/phase.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import type { OutputText, TaskOutput } from '../../replies/tasks.ts';
import type { Reader } from '../context/engine.ts';
import { findTries, type OneTask } from '../reads/find-tries.ts';
import { labelOf } from '../reads/labels.ts';
import { loadJson, sizeIfLarge } from '../records/payloads.ts';
import { loadGraph } from '../records/specs.ts';
import { hashOf } from '../store/format.ts';
import { PAGE_CHARACTERS, readCursor } from '../store/page.ts';

/** The outputs that are being read, by their payload's hash. Each piece would otherwise load the whole again. */
const beingRead = new LRUCache<string, string>({
  maxSize: limits.outputBytes,
  sizeCalculation: ({ length }) => length,
});

async function findOutput(reader: Reader, whole: Run, query: OneTask): Promise<Payload | undefined> {
  const { run, index, record } = await findTries(
    reader,
    whole,
    await loadGraph(reader.blobs, whole.spec),
    query,
  );
  const phase = phaseAt(run, index);
  // The record of a marked item may hold the output of an earlier list's.
  const isMarkedItem = query.item !== undefined && phase === 'markedSuccess';
  return stateOf(phase) === 'success' && !isMarkedItem ? record.output : undefined;
}

export async function readOutput(reader: Reader, run: Run, query: OneTask): Promise<TaskOutput> {
  const payload = await findOutput(reader, run, query);
  const outputBytes = sizeIfLarge(payload);
  if (outputBytes !== undefined) return { outputBytes };
  const json = await loadJson(reader.blobs, payload);
  return json === undefined ? {} : { output: JSON.parse(json) };
}

/** A cursor names its output, so that the pieces of two can never be joined. */
export async function readOutputText(
  reader: Reader,
  run: Run,
  query: OneTask & { cursor?: string },
): Promise<OutputText> {
  const payload = await findOutput(reader, run, query);
  const hash = hashOf(JSON.stringify(payload ?? null));
  const { cursor = `0-${hash}` } = query;
  const [from, named] = readCursor(cursor, /^(\d+)-(.+)$/, 'an output');
  if (named !== hash)
    throw new ChangedError('The output changed while it was being read. Read it again from its start.');
  const json = beingRead.get(hash) ?? (await loadJson(reader.blobs, payload)) ?? '';
  let end = Number(from) + PAGE_CHARACTERS;
  // The two halves of a character, such as an emoji, stay in one piece.
  if ((json.codePointAt(end - 1) ?? 0) > 0xffff) end++;
  if (end < json.length) beingRead.set(hash, json);
  else beingRead.delete(hash);
  return {
    ...labelOf(run, await loadGraph(reader.blobs, run.spec)),
    text: json.slice(Number(from), end),
    ...(end < json.length && { next: `${end}-${hash}` }),
  };
}
