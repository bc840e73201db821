/** Tells Airflow's files from others, without starting Python. */
import { readFile, stat } from 'node:fs/promises';
import { inflateRawSync } from 'node:zlib';

/** A larger archive holds data. */
const MOST_BYTES = 64 * 1024 * 1024;
const ENTRY = 'PK\x03\x04';

/** Airflow's own rule. */
export function speaksOfDags(source: string): boolean {
  return /airflow/i.test(source) && /dag|asset/i.test(source);
}

/** Airflow reads the Python files at the top of a zip archive. */
export async function isZipOfDags(file: string): Promise<boolean> {
  try {
    if ((await stat(file)).size > MOST_BYTES) return false;
    const zip = await readFile(file);
    for (let at = zip.indexOf(ENTRY); at >= 0; at = zip.indexOf(ENTRY, at + 1)) {
      const nameEnd = at + 30 + zip.readUInt16LE(at + 26);
      if (!/^[^/]+\.py$/.test(zip.toString('latin1', at + 30, nameEnd))) continue;
      const rest = zip.subarray(nameEnd + zip.readUInt16LE(at + 28));
      const isStored = zip.readUInt16LE(at + 8) === 0;
      const source = isStored
        ? rest.subarray(0, zip.readUInt32LE(at + 18))
        : inflateRawSync(rest, { maxOutputLength: MOST_BYTES });
      if (speaksOfDags(source.toString('latin1'))) return true;
    }
  } catch {
    // An archive that is damaged, or has just been removed, holds no DAG.
  }
  return false;
}
