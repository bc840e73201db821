/** In pixels. `grid.css` takes them from the grid's own style. */
export const CELL = 24;
export const HEAD = 92;
export const LABELS = innerWidth < 600 ? 140 : 240;
/** Room for the name of the last run. */
export const TAIL = 3 * CELL;
