/** Who is signed in. Tokens last only as long as their tab. `millrace dev` has no sign-in, and needs none of this. */
import type { SignInSettings } from '../api/types.ts';
import { signalOf } from '../ui/signal.ts';
import { randomText, redeem, renew, revoke, signInUrl, signOutUrl, type Tokens } from './cognito.ts';

interface Stored {
  tokens: Tokens;
  attempt: { state: string; verifier: string; returnTo: string };
}

const meta = document.querySelector<HTMLMetaElement>('meta[name="sign-in"]');
const settings = meta && (JSON.parse(decodeURIComponent(meta.content)) as SignInSettings);

export const hasSignIn = settings !== null;

/** Why a person must sign in again. */
export const lapse = signalOf<'expired' | 'failed' | undefined>(undefined);

function recall<Key extends keyof Stored>(key: Key): Stored[Key] | null {
  return JSON.parse(sessionStorage.getItem(key) ?? 'null') as Stored[Key] | null;
}

function keep<Key extends keyof Stored>(key: Key, value: Stored[Key] | undefined): void {
  if (value) sessionStorage.setItem(key, JSON.stringify(value));
  else sessionStorage.removeItem(key);
}

export async function signIn(): Promise<void> {
  if (!settings) return;
  const attempt = { state: randomText(), verifier: randomText(), returnTo: location.href };
  keep('attempt', attempt);
  location.assign(await signInUrl(settings, attempt.state, attempt.verifier));
}

export async function signOut(): Promise<void> {
  const tokens = recall('tokens');
  if (!settings) return;
  keep('tokens', undefined);
  // Leaving must not depend on it: the token is gone from this browser either way.
  if (tokens) await revoke(settings, tokens).catch(() => undefined);
  location.assign(signOutUrl(settings));
}

/** Takes up Cognito's answer, if this is one. False if the browser is leaving to sign in. */
export async function enter(): Promise<boolean> {
  if (!settings || recall('tokens')) return true;
  const answer = new URLSearchParams(location.search);
  if (!answer.has('code') && !answer.has('error')) {
    await signIn();
    return false;
  }
  const [attempt, code] = [recall('attempt'), answer.get('code')];
  keep('attempt', undefined);
  history.replaceState(null, '', attempt?.returnTo ?? '/');
  if (code && attempt?.state === answer.get('state'))
    keep('tokens', await redeem(settings, code, attempt.verifier).catch(() => undefined));
  if (!recall('tokens')) lapse.set('failed');
  return true;
}

let renewal: Promise<void> | undefined;

/** Sends with the token, and once more with a new one if that is refused. */
export async function authorized(
  send: (headers: Record<string, string>) => Promise<Response>,
): Promise<Response> {
  if (!settings) return send({});
  const sendSigned = (): Promise<Response> => send({ authorization: `Bearer ${recall('tokens')?.id ?? ''}` });
  const first = await sendSigned();
  const tokens = recall('tokens');
  if (first.status !== 401) return first;
  if (tokens) {
    await (renewal ??= renew(settings, tokens)
      .then((renewed) => {
        // A sign-out in the meantime stands.
        if (recall('tokens')) keep('tokens', renewed);
      })
      .finally(() => (renewal = undefined)));
  }
  const second = recall('tokens') ? await sendSigned() : first;
  if (second.status === 401) {
    keep('tokens', undefined);
    lapse.set('expired');
  }
  return second;
}
