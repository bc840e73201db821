import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hrefOf, withQuery } from '../shell/address.ts';
import { hasSignIn } from '../sign-in/session.ts';

export function diffHref(from: string, to?: string): string {
  return withQuery('/operations/releases', { from, to });
}

/** Only a stack, which is what has a sign-in, keeps the sources of each release. */
export function ReleaseLinks({ dag, release }: { dag: string; release: string }): ReactNode {
  return (
    <span className="row">
      <code>{release}</code>
      {hasSignIn && (
        <Link className="name" href={withQuery(hrefOf({ dag, view: 'code' }), { release })}>
          Its code
        </Link>
      )}
      <Link className="name" href={diffHref(release)}>
        Changes since
      </Link>
    </span>
  );
}
