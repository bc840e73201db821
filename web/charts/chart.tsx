import { scaleLinear } from 'd3-scale';
import { type ReactNode, useRef, useState } from 'react';
import { formatSpan, roundTicks } from '../time/format.ts';
import { useWidth } from '../ui/use-width.ts';

const MARGIN = { top: 14, right: 40, bottom: 28, left: 64 };
const LABEL_ROOM = 130;
/** Lines differ by their dashes too, and not by colour alone. */
const DASHES = ['', '6 3', '2 3', '9 3 2 3'];

export interface Series {
  name: string;
  /** One for each label. Null leaves a gap. */
  values: (number | null)[];
  /** It is a limit for the others, and not a measurement. */
  limit?: boolean;
}

interface ChartProps {
  title: string;
  labels: string[];
  series: Series[];
  unit: 'ms' | 'count';
  height?: number;
  /** Each value holds until the next. */
  stepped?: boolean;
  onPick: (index: number) => void;
}

function strokeOf({ limit }: Series, at: number): { stroke: string; strokeDasharray?: string } {
  return limit
    ? { stroke: 'var(--red)', strokeDasharray: '4 4' }
    : { stroke: `var(--series-${at % 8})`, strokeDasharray: DASHES[at % 4] };
}

function standsAlone({ values }: Series, at: number): boolean {
  return (values[at - 1] ?? values[at + 1] ?? null) === null;
}

export function Chart({ title, labels, series, unit, height = 190, stepped, onPick }: ChartProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const width = useWidth(box);
  const [hovered, setHovered] = useState<number>();
  const most = Math.max(...series.flatMap(({ values }) => values.map((value) => value ?? 0)), 1) * 1.08;
  const x = scaleLinear([0, labels.length - 1], [MARGIN.left, width - MARGIN.right]);
  const y = scaleLinear([0, most], [height - MARGIN.bottom, MARGIN.top]);
  const xs = labels.map((_, at) => x(at));
  const ticks = unit === 'ms' ? roundTicks(0, most, 5) : y.ticks(4).filter(Number.isInteger);
  const format = unit === 'ms' ? formatSpan : String;
  const labelled = xs.reduce<number[]>(
    (kept, left, at) => (left - (xs[kept.at(-1) ?? -1] ?? -Infinity) < LABEL_ROOM ? kept : [...kept, at]),
    [],
  );
  const nearest = (left: number): number =>
    xs.reduce((best, one, at) => (Math.abs(one - left) < Math.abs((xs[best] ?? 0) - left) ? at : best), 0);
  const pathOf = ({ values }: Series): string =>
    values
      .map((value, at) => {
        if (value === null) return '';
        const [left, top] = [xs[at] ?? 0, y(value)];
        if ((values[at - 1] ?? null) === null) return `M${left},${top}`;
        return stepped ? `H${left}V${top}` : `L${left},${top}`;
      })
      .join('');

  const left = hovered === undefined ? undefined : xs[hovered];
  return (
    <div ref={box} className="chart">
      <svg
        width={width}
        height={height}
        role="img"
        aria-label={`${title}. The arrow keys read its values.`}
        tabIndex={0}
        onPointerMove={(event) =>
          setHovered(nearest(event.clientX - event.currentTarget.getBoundingClientRect().left))
        }
        onPointerLeave={() => setHovered(undefined)}
        onBlur={() => setHovered(undefined)}
        onClick={() => hovered !== undefined && onPick(hovered)}
        onKeyDown={({ key }) => {
          const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
          if (step) setHovered(((hovered ?? 0) + step + labels.length) % labels.length);
          if (key === 'Enter' && hovered !== undefined) onPick(hovered);
        }}
      >
        {ticks.map((tick) => (
          <g key={tick} transform={`translate(0 ${y(tick)})`}>
            <line x1={MARGIN.left} x2={width - MARGIN.right} />
            <text x={MARGIN.left - 10} dy="0.32em" textAnchor="end">
              {format(tick)}
            </text>
          </g>
        ))}
        {labelled.map((at) => (
          <text key={at} x={xs[at]} y={height - 8} textAnchor="middle">
            {labels[at]}
          </text>
        ))}
        {left !== undefined && (
          <line className="cursor" x1={left} x2={left} y1={MARGIN.top} y2={height - MARGIN.bottom} />
        )}
        {series.map((one, at) => (
          <g key={one.name}>
            <path d={pathOf(one)} {...strokeOf(one, at)} />
            {one.values.map(
              (value, index) =>
                value !== null &&
                (index === hovered || standsAlone(one, index)) && (
                  <circle key={index} cx={xs[index]} cy={y(value)} r={2.5} fill={strokeOf(one, at).stroke} />
                ),
            )}
          </g>
        ))}
      </svg>
      <div role="status">
        {hovered !== undefined && left !== undefined && (
          <div className="tip" style={left > width / 2 ? { right: width - left + 12 } : { left: left + 12 }}>
            <strong>{labels[hovered]}</strong>
            {series.map(({ name, values }) => {
              const value = values[hovered] ?? null;
              return (
                value !== null && (
                  <div key={name} className="row">
                    <span className="grow">{name}</span> {format(value)}
                  </div>
                )
              );
            })}
          </div>
        )}
      </div>
      <ul className="legend" aria-label="Legend">
        {series.map((one, at) => (
          <li key={one.name}>
            <svg width={20} height={4}>
              <path d="M1,2H19" {...strokeOf(one, at)} />
            </svg>
            {one.name}
          </li>
        ))}
      </ul>
    </div>
  );
}
