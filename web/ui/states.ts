/** How each state looks. Each has a glyph or a shape of its own, so that colour is never the only sign. */
import type { BackfillSummary, Deadline, RunState, TaskState } from '../api/types.ts';

export type State = TaskState | RunState | Deadline['state'] | BackfillSummary['state'] | 'missing' | 'stale';

interface Look {
  label: string;
  /** The name of a colour in `tokens.css`. */
  tone: 'green' | 'red' | 'blue' | 'amber' | 'violet' | 'grey' | 'faint';
  /** A stroked path in a box of 16 by 16. */
  glyph: string;
}

const TICK = 'M4.8 8.3l2.2 2.2 4.2-4.8';
const CROSS = 'M5.2 5.2l5.6 5.6M10.8 5.2l-5.6 5.6';
const BANG = 'M8 4.3v4.2M8 11.5v.1';
const STOP = 'M5.5 5.5h5v5h-5z';

export const looks: Record<State, Look> = {
  none: { label: 'Not asked for', tone: 'faint', glyph: '' },
  missing: { label: 'No run', tone: 'faint', glyph: 'M5 11l6-6' },
  pending: { label: 'Pending', tone: 'faint', glyph: 'M8 8v.1' },
  queued: { label: 'Queued', tone: 'grey', glyph: 'M4.5 8v.1M8 8v.1M11.5 8v.1' },
  running: { label: 'Running', tone: 'blue', glyph: 'M6.3 5.2v5.6L10.8 8z' },
  waiting: { label: 'Waiting', tone: 'violet', glyph: 'M7.5 4.5v4l3 1.8' },
  retrying: { label: 'Retrying', tone: 'amber', glyph: 'M11.3 9A3.4 3.4 0 1 1 10.6 5.8M11.3 4v2.5H8.8' },
  success: { label: 'Success', tone: 'green', glyph: TICK },
  failed: { label: 'Failed', tone: 'red', glyph: CROSS },
  skipped: { label: 'Skipped', tone: 'grey', glyph: 'M4.6 5.3L7.3 8l-2.7 2.7M8.8 5.3L11.5 8l-2.7 2.7' },
  upstream_failed: { label: 'Upstream failed', tone: 'amber', glyph: 'M8 11.5v-7M5 7.3l3-3 3 3' },
  cancelled: { label: 'Cancelled', tone: 'grey', glyph: STOP },
  cancelling: { label: 'Cancelling', tone: 'amber', glyph: STOP },
  partial: { label: 'Partial', tone: 'violet', glyph: 'M5 8h6' },
  paused: { label: 'Paused', tone: 'amber', glyph: 'M6.2 5v6M9.8 5v6' },
  stale: { label: 'Stale', tone: 'amber', glyph: '' },
  met: { label: 'Met', tone: 'green', glyph: TICK },
  at_risk: { label: 'At risk', tone: 'amber', glyph: BANG },
  missed: { label: 'Missed', tone: 'red', glyph: BANG },
  recovered: { label: 'Delivered late', tone: 'amber', glyph: TICK },
};

const URGENCY: readonly State[] = [
  'missed',
  'failed',
  'at_risk',
  'stale',
  'upstream_failed',
  'retrying',
  'running',
  'waiting',
  'queued',
  'pending',
  'cancelled',
  'missing',
  'partial',
  'recovered',
  'met',
  'success',
  'skipped',
  'none',
];

/** Sorts first the state that should stand for a group. */
export function byUrgency(a: State, b: State): number {
  return URGENCY.indexOf(a) - URGENCY.indexOf(b);
}

export function isAtWork(state: State): boolean {
  return ['pending', 'queued', 'running', 'waiting', 'retrying', 'cancelling'].includes(state);
}

/** In a box of 16 by 16. */
export function drawGlyph(pen: CanvasRenderingContext2D, state: State): void {
  const { tone, glyph } = looks[state];
  pen.strokeStyle = tone === 'faint' ? '#858b98' : '#fff';
  pen.lineWidth = 1.7;
  pen.lineCap = pen.lineJoin = 'round';
  pen.stroke(new Path2D(glyph));
}

/** A grid has a thousand glyphs, and a browser paints bitmaps several times faster than it does SVG. */
function bitmapOf(state: State): string {
  const size = Math.ceil(18 * Math.max(devicePixelRatio, 2));
  const canvas = Object.assign(document.createElement('canvas'), { width: size, height: size });
  const pen = canvas.getContext('2d', { willReadFrequently: true });
  pen?.scale(size / 16, size / 16);
  if (pen) drawGlyph(pen, state);
  return canvas.toDataURL();
}

/** Gives each `data-state` its colour and glyph, so that a cell of the grid is one empty element. */
export function adoptStateStyles(): void {
  const rules = (Object.keys(looks) as State[]).map(
    (state) => `[data-state=${state}]{--tone:var(--${looks[state].tone});--glyph:url("${bitmapOf(state)}")}`,
  );
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules.join(''));
  document.adoptedStyleSheets = [sheet];
}
