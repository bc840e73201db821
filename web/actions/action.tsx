import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useMayAct } from '../api/queries.ts';

interface ActionProps {
  label: string;
  icon: LucideIcon;
  primary?: boolean;
  dialog: (close: () => void) => ReactNode;
}

/** A button that asks before it acts. A viewer does not see it. */
export function Action({ label, icon: Icon, primary, dialog }: ActionProps): ReactNode {
  const [open, setOpen] = useState(false);
  if (!useMayAct()) return null;
  return (
    <>
      <button className={primary ? 'button primary' : 'button'} onClick={() => setOpen(true)}>
        <Icon size={14} /> {label}
      </button>
      {open && dialog(() => setOpen(false))}
    </>
  );
}
