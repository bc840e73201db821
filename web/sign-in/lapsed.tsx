import type { ReactNode } from 'react';
import logo from '../shell/logo.svg';
import { signIn } from './session.ts';

export function Lapsed({ why }: { why: 'expired' | 'failed' }): ReactNode {
  return (
    <main className="notice whole">
      <img src={logo} alt="" width={36} height={36} />
      <h1>{why === 'expired' ? 'Your sign-in has expired' : 'The sign-in did not go through'}</h1>
      <p>You will come back to this page.</p>
      <button className="button primary" onClick={() => void signIn()}>
        Sign in
      </button>
    </main>
  );
}
