import { pathToFileURL } from 'node:url';

/** What a bundle exports by default. That of an Airflow file is what Python has told of it, from which its DAGs are made here. */
export async function importBundle(path: string): Promise<unknown> {
  const { default: exported } = (await import(pathToFileURL(path).href)) as { default?: unknown };
  if (typeof exported !== 'object' || exported === null || !('airflowFile' in exported)) return exported;
  return (await import('../airflow/import-dag.ts')).importDags(exported.airflowFile as never);
}
