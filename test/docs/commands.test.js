import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { commandLinesOf, pageOf, pages } from './pages.js';

const program = createProgram();
const flagsOf = (command) => command.options.flatMap(({ short, long }) => [short ?? [], long].flat());
const reference = pageOf('docs/cli.md');
const documented = new Set(reference.text.match(/[\w-]+/g));

test("millrace's own options are documented", () => {
  expect([...flagsOf(program), '-h', '--help'].filter((flag) => !documented.has(flag))).toEqual([]);
});

test.each(program.commands.map((command) => [command.name(), flagsOf(command)]))(
  'millrace %s is documented, with each of its options',
  (name, flags) => {
    expect(reference.text).toMatch(new RegExp(`\`millrace ${name}\\b`));
    expect(flags).toContain('--json');
    expect(flags.filter((flag) => !documented.has(flag))).toEqual([]);
  },
);

test.each(pages.flatMap((page) => commandLinesOf(page).map((args) => [page.path, args.join(' '), args])))(
  '%s: "millrace %s" is parsed',
  (_path, _line, args) => {
    const parser = createProgram();
    const called = [];
    for (const command of parser.commands) command.action(() => called.push(command.name()));
    parser.parse(args, { from: 'user' });
    expect(called).toEqual([args[0]]);
  },
);

test.each(pages)('$path names only commands and options that exist', ({ spans }) => {
  const unknown = spans.filter((span) => {
    const name = /^(?:npx )?millrace ([a-z]+)/.exec(span)?.[1];
    if (name === undefined || name === 'help') return false;
    const command = program.commands.find((one) => one.name() === name);
    const flags = span.match(/(?<=[ []) ?--?[a-z][\w-]*/g) ?? [];
    return !command || flags.some((flag) => !flagsOf(command).includes(flag));
  });
  expect(unknown).toEqual([]);
});
