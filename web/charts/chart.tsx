import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import type uPlot from 'uplot';
import { withStale } from '../dag/result.tsx';
import { theme } from '../shell/theme.ts';
import { useSignal } from '../ui/signal.ts';
import { useWidth } from '../ui/use-width.ts';
import { countOf } from '../ui/words.ts';
import { highestUsual } from './outliers.ts';
import { formatIn, openPlot, penOf, type Plotted } from './plot.ts';

interface ChartProps extends Omit<Plotted, 'highest'> {
  title: string;
  onPick: (index: number) => void;
}

/** It is drawn anew whenever `labels` or `series` is another object. */
export function Chart({ title, labels, series, unit, height, onPick }: ChartProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(undefined);
  const width = useWidth(box);
  const colours = useSignal(theme);
  const [read, setRead] = useState<number>();
  const highest = highestUsual(series.map(({ values }) => values));
  useEffect(() => {
    if (!box.current || width === 0) return undefined;
    const opened = openPlot(box.current, { labels, series, unit, highest, height }, setRead);
    plot.current = opened;
    return () => opened.destroy();
  }, [labels, series, unit, highest, height, width, colours]);

  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === 'Enter' && read !== undefined) onPick(read);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = ((read ?? Math.min(-step, 0)) + step + labels.length) % labels.length;
    plot.current?.setCursor({ left: plot.current.valToPos(next, 'x'), top: 0 });
  }

  const outliers = series.flatMap(({ values }) =>
    values.filter((value) => value !== null).filter((value) => value > highest),
  );
  return (
    <div className="chart">
      <div
        ref={box}
        style={{ height }}
        role="img"
        aria-label={`${title}. The arrow keys read its values.`}
        tabIndex={0}
        onBlur={() => plot.current?.setCursor({ left: -10, top: -10 })}
        onClick={() => read !== undefined && onPick(read)}
        onKeyDown={onKeyDown}
      />
      <div role="status">{read !== undefined && <Tip {...{ labels, series, unit }} at={read} />}</div>
      <ul className="legend" aria-label="Legend">
        {series.map((one, at) => {
          const { colour, dash } = penOf(one, at);
          return (
            <li key={one.name}>
              <svg width={20} height={4}>
                <path d="M1,2H19" stroke={`var(--${colour})`} strokeDasharray={dash.join(' ')} />
              </svg>
              {one.name}
            </li>
          );
        })}
        {series.some(({ results }) => results?.some((one) => one?.stale)) && (
          <li>
            <span className="stale-point" /> Stale
          </li>
        )}
        {outliers.length > 0 && (
          <li>
            ▲ {countOf(outliers.length, 'value')} above the chart, up to{' '}
            {formatIn(unit, Math.max(...outliers))}
          </li>
        )}
      </ul>
    </div>
  );
}

/** It stands in the half of the chart that the cursor is not in. */
function Tip({
  labels,
  series,
  unit,
  at,
}: Pick<Plotted, 'labels' | 'series' | 'unit'> & { at: number }): ReactNode {
  return (
    <div className="tip" style={at >= labels.length / 2 ? { left: 68 } : { right: 16 }}>
      <strong>{labels[at]}</strong>
      {series.map(({ name, values, results }) => {
        const [value = null, { marked, stale } = {}] = [values[at], results?.[at]];
        return (
          value !== null && (
            <div key={name} className="row">
              <span className="grow">{name}</span>{' '}
              {withStale(`${formatIn(unit, value)}${marked ? ' (marked)' : ''}`, stale)}
            </div>
          )
        );
      })}
    </div>
  );
}
