/**
 * What a failed request says of the work that it asked for.
 * - `busy`: AWS did nothing, but may next time. It throttled the call, or a quota is full.
 * - `refused`: AWS did nothing, and would not next time.
 * - `unsent`: the request never left.
 * - `unknown`: AWS may have done it.
 */
export type Verdict = 'busy' | 'refused' | 'unsent' | 'unknown';

export type AwsError = Error & { code?: string; $metadata?: { httpStatusCode?: number; attempts?: number } };

const BUSY_NAMES = /Throttl|TooManyRequests|LimitExceeded|QuotaExceeded/;
const UNSENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|CredentialsProviderError)$/;

/** A message may quote a user's query or a resource of any name, so only its start is trusted. */
export function verdictOf({ name, message, code, $metadata }: AwsError): Verdict {
  const status = $metadata?.httpStatusCode ?? 0;
  if (status === 429 || BUSY_NAMES.test(name) || /^Rate exceeded/i.test(message)) return 'busy';
  if (status >= 400 && status < 500 && status !== 408) return 'refused';
  return UNSENT.test(code ?? name) ? 'unsent' : 'unknown';
}

/** A refusal of the caller, which says nothing of what an earlier request did. */
export function isDenial({ name, $metadata }: AwsError): boolean {
  return $metadata?.httpStatusCode === 403 || /^(AccessDenied|ExpiredToken)/.test(name);
}
