import type { DuckDBInstance } from '@duckdb/node-api';

type Values = Record<string, string | number>;

let database: Promise<DuckDBInstance> | undefined;

/** DuckDB loads with the first query and then serves every task that this warm process runs. */
async function open(): Promise<DuckDBInstance> {
  const { DuckDBInstance } = await import('@duckdb/node-api');
  // With one thread, sums are taken in one order, so a rerun writes the same bytes.
  return DuckDBInstance.create(':memory:', { threads: '1' });
}

export async function query<Row>(sql: string, values?: Values): Promise<Row[]> {
  const connection = await (await (database ??= open())).connect();
  try {
    return (await connection.runAndReadAll(sql, values)).getRowObjectsJS() as Row[];
  } finally {
    connection.closeSync();
  }
}

function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** For a FROM clause. Columns come from the files alone, as a fetched file may lie under any path. */
export function parquet(files: string[]): string {
  return `read_parquet([${files.map(literal).join(', ')}], hive_partitioning = false)`;
}

export async function writeParquet(file: string, select: string, values?: Values): Promise<void> {
  await query(`COPY (${select}) TO ${literal(file)} (FORMAT parquet)`, values);
}
