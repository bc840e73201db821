/** Lines over runs, drawn by uPlot. */
import uPlot from 'uplot';
import { formatSpan, roundTicks } from '../time/format.ts';

/** Lines differ by their dashes too, and not by colour alone. */
const DASHES = [[], [6, 3], [2, 3], [9, 3, 2, 3]];
/** One for each task. A line after those is the whole run's. */
const COLOURS = 8;
const FONT = '11px Inter, system-ui, sans-serif';

export interface Series {
  name: string;
  /** One for each label. Null leaves a gap. */
  values: (number | null)[];
  /** For each value, why its result is stale, and whether it was marked. */
  results?: ({ stale?: string; marked?: boolean } | undefined)[];
  /** It is a limit for the others, and not a measurement. */
  limit?: boolean;
}

export interface Plotted {
  labels: string[];
  series: Series[];
  unit: 'ms' | 'count';
  /** Higher values are drawn as an arrow at the top. */
  highest: number;
  height: number;
}

export function formatIn(unit: Plotted['unit'], value: number): string {
  return unit === 'ms' ? formatSpan(value) : String(value);
}

/** `colour` is the name of one in `tokens.css`. */
export function penOf({ limit }: Series, at: number): { colour: string; dash: number[] } {
  return limit
    ? { colour: 'red', dash: [4, 4] }
    : { colour: at < COLOURS ? `series-${at}` : 'text', dash: DASHES[at % 4] ?? [] };
}

export function openPlot(
  into: HTMLElement,
  { labels, series, unit, highest, height }: Plotted,
  onCursor: (index: number | undefined) => void,
): uPlot {
  const style = getComputedStyle(into);
  const paint = (colour: string): string => style.getPropertyValue(`--${colour}`);
  const axis = { stroke: paint('muted'), font: FONT, ticks: { show: false } };
  const top = highest * 1.15;

  function markPoints(plot: uPlot): void {
    const pen = plot.ctx;
    pen.save();
    pen.font = `${11 * uPlot.pxRatio}px sans-serif`;
    [pen.textAlign, pen.textBaseline] = ['center', 'middle'];
    for (const [line, one] of series.entries()) {
      for (const [at, value] of one.values.entries()) {
        const isStale = one.results?.[at]?.stale !== undefined;
        if (value === null || (value <= highest && !isStale)) continue;
        pen.fillStyle = paint(isStale ? 'amber' : penOf(one, line).colour);
        const y = plot.valToPos(value > highest ? top : value, 'y', true);
        pen.fillText(value > highest ? '▲' : '●', plot.valToPos(at, 'x', true), y);
      }
    }
    pen.restore();
  }

  const options: uPlot.Options = {
    width: into.clientWidth,
    height,
    padding: [14, 40, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: { x: { time: false, range: [-0.25, labels.length - 0.75] }, y: { range: [0, top] } },
    axes: [
      {
        ...axis,
        size: 36,
        space: 90,
        incrs: [1, 2, 5, 10, 20, 50, 100],
        grid: { show: false },
        values: (_, ticks) => ticks.map((at) => labels[at]?.replace(' ', '\n') ?? ''),
      },
      {
        ...axis,
        size: 60,
        grid: { stroke: paint('line'), width: 1 },
        ...(unit === 'ms'
          ? { splits: () => roundTicks(0, top, 5) }
          : { space: 20, incrs: [1, 2, 5, 10, 100, 1_000] }),
        values: (_, ticks) => ticks.map((tick) => formatIn(unit, tick)),
      },
    ],
    series: [
      {},
      ...series.map((one, at) => {
        const { colour, dash } = penOf(one, at);
        const stroke = paint(colour);
        const paths = unit === 'count' ? uPlot.paths.stepped?.({ align: 1 }) : uPlot.paths.linear?.();
        return {
          stroke,
          dash,
          paths,
          width: 1.7,
          points: { show: !one.limit || labels.length < 2, size: 4, fill: stroke },
        };
      }),
    ],
    hooks: { draw: [markPoints], setCursor: [({ cursor }) => onCursor(cursor.idx ?? undefined)] },
  };
  const lines = series.map(({ values }) =>
    values.map((value) => (value !== null && value > highest ? top : value)),
  );
  return new uPlot(options, [[...labels.keys()], ...lines], into);
}
