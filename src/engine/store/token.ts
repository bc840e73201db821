/**
 * A preview's token holds the digest of what it showed, so that a confirmation does only that. With its time and its
 * own id it also names the request, so that a confirmation which is sent again is carried out once.
 */
import { ChangedError, InputError } from '../../core/base/errors.ts';
import { parseMoment } from '../../core/time/moment.ts';
import { isoOf } from '../../core/time/zone.ts';
import { hashOf } from './format.ts';

export interface TokenOption {
  /** The preview's. If that no longer holds, nothing is changed. */
  token?: string;
}

const TOKEN = /^((\d{8}T\d{6})\.\d{3}Z)-(\w{1,20})-(\w{16})$/;

export function digestOf(previewed: unknown): string {
  return hashOf(JSON.stringify(previewed)).slice(0, 16);
}

/** An `earlier` token is kept for as long as it holds. */
export function tokenOf(
  { newId }: { newId: () => string },
  now: number,
  digest: string,
  earlier?: string,
): string {
  if (earlier !== undefined && readToken(earlier).digest === digest) return earlier.trim();
  return `${isoOf(now).replace(/[-:]/g, '')}-${newId()}-${digest}`;
}

export function readToken(token: string): { id: string; at: number; digest: string } {
  const [, time, second, own, digest] = TOKEN.exec(token.trim()) ?? [];
  if (!time || !second || !own || !digest) throw new InputError('The token is not one that a preview gave.');
  return { id: `${second}Z-${own}`, at: parseMoment(time).wall, digest };
}

export function changedSincePreview(what: string): ChangedError {
  return new ChangedError(`${what} changed after the preview. Nothing was done: preview it again.`);
}
