import { CheckCheck, RotateCcw, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Dag } from '../api/types.ts';
import { Action } from './action.tsx';
import { AmendDialog, type AmendProps } from './amend-dialog.tsx';

interface Props extends Omit<AmendProps, 'action' | 'dag' | 'onClose'> {
  dag: Dag;
  cancellable?: boolean;
}

export function AmendActions({ dag, cancellable, ...target }: Props): ReactNode {
  const dialogFor = (action: AmendProps['action'], close: () => void): ReactNode => (
    <AmendDialog {...target} action={action} dag={dag.dag} onClose={close} />
  );
  return (
    <>
      {!dag.absent && <Action label="Clear" icon={RotateCcw} dialog={(close) => dialogFor('clear', close)} />}
      <Action label="Mark" icon={CheckCheck} dialog={(close) => dialogFor('mark', close)} />
      {cancellable && <Action label="Cancel" icon={Square} dialog={(close) => dialogFor('cancel', close)} />}
    </>
  );
}
