import type { Payload } from '../../core/payload.ts';
import type { RunRef } from '../../core/run/run.ts';
import type { Blobs } from '../ports/blobs.ts';
import { hashOf } from './format.ts';
import { blobPrefixes } from './keys.ts';
import { nameOf } from './tasks.ts';

/** Text up to this long stays in its record, which then still fits one DynamoDB write unit. */
export const INLINE_CHARACTERS = 400;

/** What a run's tries return and save is shared with no other run, so that it can expire with this one. */
export function outputsFolder(ref: RunRef): string {
  return `${blobPrefixes.outputs}${hashOf(nameOf(ref))}/`;
}

export async function savePayload(blobs: Blobs, folder: string, json: string): Promise<Payload> {
  if (json.length <= INLINE_CHARACTERS) return { json };
  const blob = `${folder}${hashOf(json)}.json`;
  await blobs.put(blob, json);
  return { blob };
}

export async function loadJson(blobs: Blobs, payload: Payload | undefined): Promise<string | undefined> {
  if (!payload || 'json' in payload) return payload?.json;
  const json = await blobs.get(payload.blob);
  if (json === undefined) throw new Error(`The stored value ${payload.blob} is missing.`);
  return json;
}
