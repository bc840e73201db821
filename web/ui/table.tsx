import type { ReactNode } from 'react';

interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  /** Each heading, with what its cells hold. */
  columns: Record<string, (row: Row) => ReactNode>;
  /** Needed where rows hold controls and may change places. */
  keyOf?: (row: Row) => string;
}

export function Table<Row>({ label, rows, columns, keyOf }: TableProps<Row>): ReactNode {
  return (
    <div className="table" role="region" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={keyOf?.(row) ?? at}>
              {Object.entries(columns).map(([heading, cell]) => (
                <td key={heading}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
