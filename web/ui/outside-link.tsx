import type { ReactNode } from 'react';

/** Task code wrote it, so only a web address becomes a link. */
export function OutsideLink({ url }: { url: string }): ReactNode {
  if (!/^https?:\/\//i.test(url)) return url;
  return (
    <a className="outside" href={url} target="_blank" rel="noreferrer">
      {url}
    </a>
  );
}
