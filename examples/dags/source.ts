/** The vendor's side: daily S&P 500 prices from Yahoo Finance, as the vega-datasets package ships them. */
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { query } from './sql.ts';

export type Prices = {
  date: string;
  open: number;
  high: number;
  low: number;
  close: number;
  volume: number;
};

/** The package exports only its script, so the data is found from there. */
function sourceFile(): string {
  const script = createRequire(import.meta.url).resolve('vega-datasets');
  return join(dirname(script), '..', 'data', 'sp500-2000.csv');
}

export function readPrices(date: string): Promise<Prices[]> {
  return query<Prices>(
    `SELECT date, open, high, low, close, volume
     FROM read_csv($file, header = true, auto_detect = false, columns = {
       date: 'VARCHAR', open: 'DOUBLE', high: 'DOUBLE', low: 'DOUBLE',
       close: 'DOUBLE', adjclose: 'DOUBLE', volume: 'DOUBLE'
     })
     WHERE date = $date`,
    { file: sourceFile(), date },
  );
}

/** The one row of a trading day. Throws if the vendor sent anything else. */
export function checkPrices(date: string, rows: Prices[]): Prices {
  const [row] = rows;
  if (!row || rows.length > 1)
    throw new Error(`${date} is a trading day, and has ${rows.length} rows, not 1.`);
  const { open, high, low, close, volume } = row;
  if (![open, high, low, close, volume].every((value) => value > 0)) {
    throw new Error(`${date} has a value that is missing or not positive: ${JSON.stringify(row)}`);
  }
  if (low > Math.min(open, close) || high < Math.max(open, close)) {
    throw new Error(`${date} opens or closes outside its own range: ${JSON.stringify(row)}`);
  }
  return row;
}
