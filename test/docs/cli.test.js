import { expect, test } from 'vitest';
import { millrace, pages } from './pages.js';

const page = pages.get('docs/cli.md');
const words = new Set(page.match(/[\w-]+/g));
const [ownOptions, listing] = millrace(['--help']).stdout.split('Commands:');
const commands = listing.match(/(?<=^ {2})[a-z][\w-]*/gm).filter((name) => name !== 'help');

const optionsIn = (help) => help.match(/(?<=^ {2}(?:-\w, )?)--?[a-z][\w-]*/gim);

test("millrace's own options are documented", () => {
  expect(optionsIn(ownOptions).filter((option) => !words.has(option))).toEqual([]);
});

test.each(commands)('millrace %s is documented, with each of its options', (command) => {
  expect(page).toMatch(new RegExp(`\`millrace ${command}\\b`));
  const options = optionsIn(millrace([command, '--help']).stdout);
  expect(options).toContain('--json');
  expect(options.filter((option) => !words.has(option))).toEqual([]);
});
