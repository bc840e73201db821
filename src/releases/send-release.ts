/** A pusher's side of a push: it uploads what the stack lacks. Nothing here changes what the stack runs. */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { chunk } from 'es-toolkit/array';
import pMap from 'p-map';
import pRetry from 'p-retry';
import type { Operations } from '../api/operations.ts';
import { PARTS_AT_ONCE, type Part } from '../api/operations/releases.ts';
import { ExplainedError, messageOf } from '../core/base/errors.ts';
import { clip } from '../core/base/words.ts';
import { encode } from '../engine/store/format.ts';
import type { Upload } from '../replies/releases.ts';
import type { BuiltRelease } from './build/build-release.ts';

const SENT_AT_ONCE = { concurrency: 8 };

export interface Sendable extends Part {
  body(): Buffer | AsyncIterable<Uint8Array>;
}

export type Pending = Sendable & Upload;

/** The manifest and the graphs, which a stack needs for a plan. */
export function descriptionOf({ release, graphs }: BuiltRelease): Sendable[] {
  function partOf(kind: Part['kind'], value: unknown): Sendable {
    const body = Buffer.from(encode(value));
    return {
      kind,
      sha256: createHash('sha256').update(body).digest('hex'),
      bytes: body.length,
      body: () => body,
    };
  }
  return [partOf('manifest', release), ...graphs.map(({ spec }) => partOf('graph', spec))];
}

export function layersOf({ layers }: BuiltRelease): Sendable[] {
  return layers.map(({ hash, storedBytes, archive }) => ({
    kind: 'layer',
    sha256: hash,
    bytes: storedBytes,
    body: () => createReadStream(archive),
  }));
}

export async function findMissing(
  operations: Operations,
  project: string,
  all: readonly Sendable[],
): Promise<Pending[]> {
  const pending: Pending[] = [];
  for (const some of chunk(all, PARTS_AT_ONCE)) {
    const parts = some.map(({ kind, sha256, bytes }) => ({ kind, sha256, bytes }));
    const { uploads } = await operations.findUploads({ project, parts });
    const bySha = new Map(uploads.map((upload) => [upload.sha256, upload]));
    for (const part of some) {
      const upload = bySha.get(part.sha256);
      if (upload) pending.push({ ...part, ...upload });
    }
  }
  return pending;
}

export async function sendAll(pending: readonly Pending[]): Promise<void> {
  await pMap(pending, (part) => pRetry(() => send(part), { retries: 4, minTimeout: 200 }), SENT_AT_ONCE);
}

async function send(part: Pending): Promise<void> {
  const { url, headers, kind } = part;
  const refusal = await fetch(url, {
    method: 'PUT',
    headers,
    body: part.body(),
    duplex: 'half',
    redirect: 'error',
  }).then(
    async (response) => (response.ok ? undefined : `${response.status} ${clip(await response.text(), 300)}`),
    (error: unknown) => messageOf((error as Error).cause ?? error),
  );
  if (refusal !== undefined)
    throw new ExplainedError(`A ${kind} could not be uploaded, so nothing was changed: ${refusal}`);
}
