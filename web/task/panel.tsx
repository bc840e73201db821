import { X } from 'lucide-react';
import type { ReactNode } from 'react';

interface PanelProps {
  label: string;
  over: ReactNode;
  title: string;
  onClose: () => void;
  children: ReactNode;
}

export function Panel({ label, over, title, onClose, children }: PanelProps): ReactNode {
  return (
    <aside className="panel stack" aria-label={label}>
      <header className="row">
        <div className="grow">
          <small>{over}</small>
          <h2>{title}</h2>
        </div>
        <button className="button icon" aria-label="Close the panel" onClick={onClose}>
          <X size={16} />
        </button>
      </header>
      {children}
    </aside>
  );
}
