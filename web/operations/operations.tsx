import type { ReactNode } from 'react';
import { Releases } from '../releases/releases.tsx';
import { Page, Tabs } from '../ui/layout.tsx';
import { Empty } from '../ui/loaded.tsx';
import { Audit } from './audit.tsx';
import { Checks } from './checks.tsx';
import { Connections } from './connections.tsx';
import { Deadlines } from './deadlines.tsx';
import { Events } from './events.tsx';
import { Pools } from './pools.tsx';
import { Savings } from './savings.tsx';
import { Workers } from './workers.tsx';
import { Zones } from './zones.tsx';

const SECTIONS = [
  { id: 'deadlines', name: 'Deadlines', View: Deadlines },
  { id: 'workers', name: 'Workers', View: Workers },
  { id: 'pools', name: 'Pools', View: Pools },
  { id: 'savings', name: 'Spot savings', View: Savings },
  { id: 'zones', name: 'Zones', View: Zones },
  { id: 'connections', name: 'Connections', View: Connections },
  { id: 'events', name: 'Events', View: Events },
  { id: 'releases', name: 'Releases', View: Releases },
  { id: 'audit', name: 'Audit log', View: Audit },
  { id: 'checks', name: 'Checks', View: Checks },
];

export function Operations({ section = 'deadlines' }: { section?: string }): ReactNode {
  const shown = SECTIONS.find(({ id }) => id === section);
  return (
    <Page title="Operations">
      <Tabs
        label="Operations"
        tabs={SECTIONS.map(({ id, name }) => ({ name, href: `/operations/${id}`, current: id === section }))}
      />
      {shown ? <shown.View /> : <Empty title="There is no such page" />}
    </Page>
  );
}
