import { Maximize, Minus, Plus } from 'lucide-react';
import type { ReactNode } from 'react';

interface ZoomButtonsProps {
  /** With 1 it zooms in, and with -1 out. */
  onZoom: (direction: number) => void;
  onFit: () => void;
}

export function ZoomButtons({ onZoom, onFit }: ZoomButtonsProps): ReactNode {
  return (
    <div className="segments">
      <button aria-label="Zoom in" onClick={() => onZoom(1)}>
        <Plus size={14} />
      </button>
      <button aria-label="Zoom out" onClick={() => onZoom(-1)}>
        <Minus size={14} />
      </button>
      <button aria-label="Fit to the screen" onClick={onFit}>
        <Maximize size={14} />
      </button>
    </div>
  );
}
