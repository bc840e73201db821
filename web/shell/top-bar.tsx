import { LogOut } from 'lucide-react';
import { type ReactNode, useSyncExternalStore } from 'react';
import { notifyManager } from '@tanstack/react-query';
import { Link, useLocation } from 'wouter';
import { overdue } from '../api/call.ts';
import { queryClient } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import { hasSignIn, signOut } from '../sign-in/session.ts';
import { OWN_ZONE, zoneChoice } from '../time/zone.ts';
import { Badge } from '../ui/badge.tsx';
import { Select } from '../ui/controls.tsx';
import { useSignal } from '../ui/signal.ts';
import logo from './logo.svg';
import { themeChoice } from './theme.ts';

const SECTIONS = [
  { name: 'DAGs', href: '/', paths: /^\/(dags|$)/ },
  { name: 'Datasets', href: '/datasets', paths: /^\/datasets/ },
  { name: 'Backfills', href: '/backfills', paths: /^\/backfills/ },
  { name: 'Operations', href: '/operations', paths: /^\/operations/ },
];

const cache = queryClient.getQueryCache();
const followCache = (listener: () => void): (() => void) =>
  cache.subscribe(notifyManager.batchCalls(listener));

/** Something in view could not be read again. An old page must not pass for a current one. */
function hasFailedRead(): boolean {
  return cache
    .getAll()
    .some((query) => query.isActive() && query.state.error && query.state.data !== undefined);
}

export function TopBar({ caller }: { caller?: Output<'getCaller'> }): ReactNode {
  const [path] = useLocation();
  const isBehind = useSyncExternalStore(followCache, hasFailedRead);
  const isWaiting = useSignal(overdue) > 0;
  return (
    <header className="top-bar">
      <Link href="/" className="brand">
        <img src={logo} alt="" width={22} height={22} /> Millrace
      </Link>
      <nav aria-label="Sections" className="row grow">
        {SECTIONS.map(({ name, href, paths }) => (
          <Link key={name} href={href} aria-current={paths.test(path) ? 'page' : undefined}>
            {name}
          </Link>
        ))}
      </nav>
      <span role="status">
        {(isBehind || isWaiting) && (
          <Badge state="at_risk">
            Not up to date. {isWaiting ? 'Waiting for an answer…' : 'Trying again…'}
          </Badge>
        )}
      </span>
      <Select
        label="Time zone"
        value={useSignal(zoneChoice)}
        onChange={zoneChoice.set}
        options={[
          ['dag', 'DAG’s time zone'],
          ['utc', 'UTC'],
          ['own', `Mine (${OWN_ZONE})`],
        ]}
      />
      <Select
        label="Theme"
        value={useSignal(themeChoice)}
        onChange={themeChoice.set}
        options={[
          ['system', 'System theme'],
          ['light', 'Light'],
          ['dark', 'Dark'],
        ]}
      />
      {hasSignIn && (
        <>
          <span className="muted">{caller?.name}</span>
          {caller?.role === 'viewer' && <span className="chip">viewer</span>}
          <button className="button" onClick={() => void signOut()}>
            <LogOut size={14} /> Sign out
          </button>
        </>
      )}
    </header>
  );
}
