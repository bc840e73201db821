import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hrefOf, type Place } from '../shell/address.ts';

export function PlaceLink({ dag, run, task }: Place): ReactNode {
  return (
    <Link className="name" href={hrefOf({ dag, run, task })}>
      {task ? `${dag} › ${task}` : dag}
    </Link>
  );
}
