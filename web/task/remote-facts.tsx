import type { ReactNode } from 'react';
import type { Try } from '../api/types.ts';
import { OutsideLink } from '../ui/outside-link.tsx';
import { countOf, dollars } from '../ui/words.ts';

/** What a remote job has noted of itself. */
export function remoteFacts({ remote }: Try): Record<string, ReactNode> {
  if (!remote) return {};
  const { url, zone, type, workers, price, meanPrice, fallbacks } = remote;
  return {
    'Remote job': url && <OutsideLink url={url} />,
    Zone: [zone, type, workers && countOf(workers, 'worker')].filter(Boolean).join(' · '),
    Price: price !== undefined && (
      <>
        {dollars(price)} an hour{' '}
        {meanPrice !== undefined && <small>against a mean of {dollars(meanPrice)}</small>}
      </>
    ),
    'No room in': fallbacks?.map((one) => `${one.zone} (${one.type})`).join(', '),
  };
}
