import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { useReadAll } from '../api/queries.ts';
import type { Dag } from '../api/types.ts';
import { placeOf } from '../dag/broken-file.tsx';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/layout.tsx';
import { byUrgency } from '../ui/states.ts';
import { troublesOf } from './troubles.tsx';

const SHOWN = 6;

export function Attention({ dags }: { dags: readonly Dag[] }): ReactNode {
  const [all, setAll] = useState(false);
  const mistakes = useReadAll('listMistakes', {}).data?.items ?? [];
  const troubles = dags.flatMap(troublesOf).sort((a, b) => byUrgency(a.state, b.state));
  const count = troubles.length + mistakes.length;
  if (count === 0) return null;
  const most = all ? count : SHOWN;
  const more = (troubles.length > most || mistakes.length > most) && (
    <button className="button" onClick={() => setAll(true)}>
      Show all {count}
    </button>
  );
  return (
    <Card title="Needs attention" aside={more}>
      <ul className="attention">
        {troubles.slice(0, most).map(({ dag, state, title, words, href }) => (
          <li key={`${dag} ${title}`}>
            <Link href={href}>
              <Badge state={state}>{title}</Badge>
              <strong>{dag}</strong>
              <span className="muted">{words}</span>
              <ChevronRight size={14} />
            </Link>
          </li>
        ))}
        {mistakes.slice(0, most).map((mistake, at) => (
          <li key={at}>
            <div>
              <Badge state="failed">Did not load</Badge>
              <strong>{placeOf(mistake)}</strong>
              <span className="muted">
                {[mistake.dag, mistake.task, mistake.message].filter(Boolean).join(' › ')}
              </span>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
