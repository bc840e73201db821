import { expect, test } from 'vitest';
import { createProject, dagFile } from '../support/project.js';

const files = {
  'dags/main.ts': dagFile('daily', `d.task('load', () => 1);`, `{ schedule: '@daily' }`),
};

test.each([
  ['rnu', 'Did you mean run?'],
  ['run dialy', 'Did you mean "daily"?'],
  ['run daily --date 03/04/2023', 'is ambiguous'],
  ['run daily --date 2023-02-30', '2023-02-30'],
  ['run daily --date 2999-01-01', 'has not ended'],
  ['run daily --id mine', 'Choose one with --date'],
  ['run daily --conf {a:1}', '--conf is not JSON'],
  ['run daily --conf {"id":1695159000123456789}', 'too large to keep exactly'],
  ['run daily --slots 0', 'a whole number from 1'],
  ['run daily --dags nowhere', 'millrace init'],
  ['run daily --home dags/main.ts/state', 'is a file'],
  ['trigger daily --conf [1]', 'must be a JSON object'],
  ['clear daily --yes', 'Say which runs'],
  ['mark daily sucess --date 2023-09-19 --yes', 'Did you mean "success"?'],
  ['mark daily success --date 2023-09-19 --tasks laod --yes', 'load'],
  ['mark daily success --date 2023-09-19', 'Add --yes'],
  ['cancel daily --from 2023-09-19', 'both --from and --to'],
  ['pause dialy', 'Did you mean "daily"?'],
  ['logs daily load', 'has no run yet'],
])('"%s" exits 2, says why and changes nothing', async (line, cause) => {
  const project = createProject(files);
  const { code, value, stderr } = await project.json(...line.split(' '));
  expect(stderr).toContain(cause);
  expect(value.error.message).toContain(cause);
  expect(code).toBe(2);
  expect(project.exists('.millrace')).toBe(false);
});
