import { type ReactNode, useEffect } from 'react';
import { Link, Route, Switch, useLocation } from 'wouter';
import { useRead } from '../api/queries.ts';
import { BackfillList } from '../backfill/backfill-list.tsx';
import { BackfillPage } from '../backfill/backfill-page.tsx';
import { NewBackfill } from '../backfill/new-backfill.tsx';
import { NewRefresh } from '../backfill/new-refresh.tsx';
import { DagPage } from '../dag/dag-page.tsx';
import { Datasets } from '../datasets/datasets.tsx';
import { Home } from '../home/home.tsx';
import { Operations } from '../operations/operations.tsx';
import { Lapsed } from '../sign-in/lapsed.tsx';
import { lapse } from '../sign-in/session.ts';
import { Empty, Failure } from '../ui/loaded.tsx';
import { useSignal } from '../ui/signal.ts';
import { adoptStateStyles } from '../ui/states.ts';
import { DAG_PATH, type Place } from './address.ts';
import { Boundary } from './boundary.tsx';
import { TopBar } from './top-bar.tsx';

export function App(): ReactNode {
  const why = useSignal(lapse);
  // This follows the page's own effects, so it is done while its first reads are under way.
  useEffect(adoptStateStyles, []);
  return why ? <Lapsed why={why} /> : <Console />;
}

function Console(): ReactNode {
  const [path] = useLocation();
  const caller = useRead('getCaller', {}, { every: false });
  return (
    <>
      <TopBar caller={caller.data} />
      <main>
        <Boundary path={path}>
          {caller.isLoadingError ? (
            <Failure error={caller.error} retry={() => void caller.refetch()} />
          ) : (
            <Pages />
          )}
        </Boundary>
      </main>
    </>
  );
}

function Pages(): ReactNode {
  return (
    <Switch>
      <Route path="/" component={Home} />
      <Route path={DAG_PATH}>{(place) => <DagPage key={place.dag} {...(place as unknown as Place)} />}</Route>
      <Route path="/datasets" component={Datasets} />
      <Route path="/backfills" component={BackfillList} />
      <Route path="/backfills/new" component={NewBackfill} />
      <Route path="/backfills/refresh" component={NewRefresh} />
      <Route path="/backfills/:id">{({ id }) => <BackfillPage key={id} id={id} />}</Route>
      <Route path="/operations/:section?">{({ section }) => <Operations section={section} />}</Route>
      <Route>
        <Empty title="There is no such page">
          <Link href="/">See all DAGs</Link>
        </Empty>
      </Route>
    </Switch>
  );
}
