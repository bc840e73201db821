import type { ReactNode } from 'react';

interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  /** Each heading, with what its cells hold. One with nothing is left out. */
  columns: Record<string, ((row: Row) => ReactNode) | false | undefined>;
  /** Needed where rows hold controls and may change places. */
  keyOf?: (row: Row) => string;
}

export function Table<Row>({ label, rows, columns, keyOf }: TableProps<Row>): ReactNode {
  const shown = Object.entries(columns).flatMap(([heading, cell]) => (cell ? { heading, cell } : []));
  return (
    <div className="table" role="region" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {shown.map(({ heading }) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={keyOf?.(row) ?? at}>
              {shown.map(({ heading, cell }) => (
                <td key={heading}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
