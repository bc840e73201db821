import { expect, test } from 'vitest';
import { millrace, pages } from './pages.js';

const page = pages.get('docs/cli.md');
const words = new Set(page.match(/[\w-]+/g));
const [, listing] = millrace(['--help']).stdout.split('Commands:');
const commands = listing.match(/(?<=^ {2})[a-z][\w-]*/gm).filter((name) => name !== 'help');

test.each(commands)('millrace %s is documented, with each of its options', (command) => {
  expect(page).toMatch(new RegExp(`\`millrace ${command}\\b`));
  const options = millrace([command, '--help']).stdout.match(/(?<=^ {2}(?:-\w, )?)--?[a-z][\w-]*/gm);
  expect(options).toContain('--json');
  expect(options.filter((option) => !words.has(option))).toEqual([]);
});
