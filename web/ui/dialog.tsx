import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Refusal } from './loaded.tsx';

interface DialogProps {
  title: string;
  /** The words on the button that acts. */
  action: string;
  ready: boolean;
  error: Error | null;
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({
  title,
  action,
  ready,
  error,
  onConfirm,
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
          if (ready) onConfirm();
        }}
      >
        <h2 id={id}>{title}</h2>
        {children}
        <Refusal error={error} />
        <div className="row end">
          <button type="button" className="button" onClick={onClose}>
            Close
          </button>
          <button className="button primary" disabled={!ready}>
            {action}
          </button>
        </div>
      </form>
    </dialog>
  );
}
