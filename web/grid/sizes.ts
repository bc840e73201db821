/** In pixels. `grid.css` has the same. */
export const CELL = 24;
export const HEAD = 92;
export const LABELS = 240;
