import { useState } from 'react';

/** Columns, the last excluded. */
interface Span {
  from: number;
  to: number;
}

/**
 * The columns to draw. They stay as they are for as long as they cover those in view. So the panel, which
 * narrows the grid and scrolls it, has no cell removed and made again.
 */
export function useDrawnSpan(inView: Span): Span {
  const [drawn, setDrawn] = useState(inView);
  if (drawn.from <= inView.from && inView.to <= drawn.to) return drawn;
  setDrawn(inView);
  return inView;
}
