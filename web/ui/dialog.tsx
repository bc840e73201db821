import type { UseMutationResult } from '@tanstack/react-query';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Refusal } from './loaded.tsx';

interface DialogProps {
  title: string;
  /** The words on the button that acts. */
  action: string;
  ready?: boolean;
  change: Pick<UseMutationResult<unknown, Error, void>, 'mutate' | 'reset' | 'isPending' | 'error'>;
  /** Its fields show the refusal themselves. */
  isErrorPlaced?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({
  title,
  action,
  ready = true,
  change,
  isErrorPlaced,
  onClose,
  children,
}: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    // A dialog that is removed, and not closed, does not hand the focus back by itself.
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (ready && !change.isPending) change.mutate();
        }}
        // An answer is about what was sent, and goes with the first edit.
        onChange={() => change.isPending || change.reset()}
      >
        <h2 id={id}>{title}</h2>
        {children}
        <Refusal error={isErrorPlaced ? null : change.error} />
        <div className="row end">
          <button type="button" className="button" onClick={onClose}>
            Close
          </button>
          <button
            className="button primary"
            disabled={!ready || change.isPending}
            // The second click of the double click that opened the dialog may land here.
            onClick={(event) => event.detail > 1 && event.preventDefault()}
          >
            {action}
          </button>
        </div>
      </form>
    </dialog>
  );
}
