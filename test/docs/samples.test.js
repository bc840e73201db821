import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { inRepo, millrace, node, pages } from './pages.js';

const samples = [...pages.values()].flatMap((text) =>
  [...text.matchAll(/^```[jt]s\n(.*?)^```$/gms)].map(([, code]) => code),
);
const having = (text) => samples.filter((code) => code.includes(text));
const dags = having('export default dag(');
const project = mkdtempSync(join(tmpdir(), 'millrace-docs-'));

beforeAll(() => {
  for (const folder of ['dags', 'node_modules']) mkdirSync(join(project, folder));
  symlinkSync(inRepo(''), join(project, 'node_modules/millrace'));
  symlinkSync(inRepo('node_modules/@types'), join(project, 'node_modules/@types'));
  cpSync(inRepo('templates/tsconfig.json'), join(project, 'tsconfig.json'));
  dags.forEach((code, at) => writeFileSync(join(project, `dags/sample-${at}.ts`), code));
  writeFileSync(join(project, 'millrace.config.ts'), having('export default defineConfig(')[0]);
});

afterAll(() => rmSync(project, { recursive: true, force: true }));

test('every DAG sample, and the config sample, passes millrace check', () => {
  const report = JSON.parse(millrace(['check', '--json'], project).stdout);
  expect(report).toMatchObject({ ok: true, mistakes: [] });
  expect(report.dags).toHaveLength(dags.length);
});

test('they pass the type checker with the settings of a new project', () => {
  const tsc = inRepo('node_modules/typescript/bin/tsc');
  expect(node([tsc], project)).toMatchObject({ status: 0, stdout: '' });
});

test('every simulation sample passes its own assertions', () => {
  const simulations = having('millrace/testing');
  expect(simulations).not.toEqual([]);
  for (const code of simulations) {
    expect(node(['--input-type=module', '--eval', code], project)).toMatchObject({ status: 0, stderr: '' });
  }
});
