/** Lints the Python files, and checks their format or, with --write, mends it. npm has Ruff only as a library. */
import { readFileSync, writeFileSync } from 'node:fs';
import { PositionEncoding, Workspace } from '@astral-sh/ruff-wasm-nodejs';
import glob from 'fast-glob';

const settings = {
  'line-length': 120,
  'target-version': 'py39',
  // serve.py must stay readable by any Python, so it has no f-strings.
  lint: { select: ['E', 'W', 'F', 'I', 'B', 'UP', 'SIM', 'N', 'RET', 'RUF'], ignore: ['UP031'] },
};
const ruff = new Workspace(settings, PositionEncoding.Utf16);

function report(place, message) {
  console.error(`${place}: ${message}`);
  process.exitCode = 1;
}

for (const file of await glob('{python,templates,test}/**/*.py', { ignore: ['**/node_modules'] })) {
  const text = readFileSync(file, 'utf8');
  const formatted = ruff.format(text);
  if (process.argv.includes('--write')) writeFileSync(file, formatted);
  else if (formatted !== text) report(file, 'It is not formatted. Run "npm run format".');
  for (const { code, message, start_location: start } of ruff.check(formatted))
    report(`${file}:${start.row}`, `${code} ${message}`);
}
