/** What a running engine shows on stderr: task logs, results, and on a terminal a bar that stays below them. */
import { stripVTControlCharacters } from 'node:util';
import { clip } from '../core/base/words.ts';
import { describeSubject, type MillraceEvent } from '../core/graph/events.ts';
import { isIdle, runKey, type Run, type TaskRef } from '../core/run/run.ts';
import type { Outcome } from '../core/task/task-record.ts';
import { formatDuration, SECOND } from '../core/time/duration.ts';
import type { ShownTask, TryWatcher } from '../runner/runner.ts';
import type { Invocation } from './invocation.ts';
import { progressBar } from './progress-bar.ts';
import { oneLine, paint } from './terminal.ts';

const REDRAW_MS = 100;
const RUNNING_SHOWN = 6;
const NAME_CHARACTERS = 100;
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';
/** Of one try's log. The rest is for `millrace logs`. */
const ECHOED_CHARACTERS = 256 * 1024;

export interface Progress {
  watcher: TryWatcher;
  onStep: (run: Run) => void;
  onAlert: (event: MillraceEvent) => void;
  note(text: string): void;
  close(): void;
}

export interface ProgressOptions {
  nameOf: (shown: ShownTask) => string;
  /** Whether each success gets a line. Failures always do. */
  listSuccesses: boolean;
}

interface Running {
  name: string;
  isItem: boolean;
  since: number;
  unfinishedLine: string;
  echoed: number;
}

export function showProgress(invocation: Invocation, { nameOf, listSuccesses }: ProgressOptions): Progress {
  const { stderr } = process;
  const running = new Map<string, Running>();
  const waiting = new Set<string>();
  const runs = new Map<string, Run>();
  const keyOf = (ref: TaskRef): string => `${runKey(ref)}/${ref.task}`;
  const barOf = progressBar(async () => (await invocation.workspace()).engine);
  let drawn: string[] = [];

  /** Replaces the bar in one write, so that it does not flicker. The terminal cuts a line that is too wide. */
  function write(above: string, lines: string[]): void {
    const erase = drawn.length > 0 ? `\x1b[${drawn.length}F\x1b[J` : '';
    const bar = lines.length > 0 ? `${WRAP_OFF}${lines.join('\n')}${WRAP_ON}\n` : '';
    stderr.write(erase + above + bar);
    drawn = lines;
  }

  function note(text: string): void {
    write(`${text}\n`, drawn);
  }

  function draw(): void {
    if (runs.size === 0 && drawn.length === 0) return;
    const tasks = [...running.values()].slice(0, RUNNING_SHOWN);
    const lines = runs.size === 0 ? [] : [barOf([...runs.values()], running.size)];
    for (const { name, since } of tasks) lines.push(`  ${name}  ${secondsSince(since)}`);
    if (lines.join() !== drawn.join()) write('', lines);
  }

  function echo(task: Running, lines: readonly string[]): void {
    if (lines.length > 0)
      note(lines.map((line) => `${paint('dim', `${task.name} |`)} ${asLastShown(line)}`).join('\n'));
  }

  const redraw = stderr.isTTY && process.env.TERM !== 'dumb' ? setInterval(draw, REDRAW_MS) : undefined;
  return {
    watcher: {
      began(ref, _try, shown) {
        running.set(keyOf(ref), {
          name: clip(typeof shown === 'string' ? shown : nameOf(shown), NAME_CHARACTERS),
          isItem: typeof shown !== 'string' && shown.item !== undefined,
          since: Date.now(),
          unfinishedLine: '',
          echoed: 0,
        });
      },
      logged(ref, text) {
        const task = running.get(keyOf(ref));
        if (!task || task.echoed > ECHOED_CHARACTERS) return;
        const lines = (task.unfinishedLine + text.slice(0, ECHOED_CHARACTERS - task.echoed)).split('\n');
        task.echoed += text.length;
        if (task.echoed > ECHOED_CHARACTERS) lines.push('(The rest is in "millrace logs".)', '');
        task.unfinishedLine = lines.pop() ?? '';
        echo(task, lines);
      },
      ended(ref, tryNumber, outcome) {
        const task = running.get(keyOf(ref));
        running.delete(keyOf(ref));
        if (!task) return;
        if (task.unfinishedLine) echo(task, [task.unfinishedLine]);
        // A sensor may check a thousand times, so only its first wait gets a line.
        const waitedBefore = waiting.delete(keyOf(ref));
        if (outcome.kind === 'later') waiting.add(keyOf(ref));
        if (outcome.kind === 'later' && waitedBefore) return;
        if ((listSuccesses && !task.isItem) || (outcome.kind !== 'succeeded' && outcome.kind !== 'later'))
          note(resultLine(task, tryNumber, outcome));
      },
    },
    onStep(run) {
      if (run.slice) return;
      const key = runKey({ dag: run.dag, run: run.id });
      if (isIdle(run)) runs.delete(key);
      else if (redraw) runs.set(key, run);
    },
    onAlert(event) {
      const { type, reason, remediation } = event;
      // A run's end is shown anyway.
      if (type === 'run.failed') return;
      note(
        `${paint('yellow', '!')} ${type} ${describeSubject(event)}: ${oneLine([reason, remediation].filter(Boolean).join(' '))}`,
      );
    },
    note,
    close() {
      clearInterval(redraw);
      write('', []);
    },
  };
}

/** A task's own progress bar or colours must not spill over its name, or into the lines that follow. */
function asLastShown(line: string): string {
  return stripVTControlCharacters(line).split('\r').findLast(Boolean) ?? '';
}

function secondsSince(since: number): string {
  const seconds = Math.floor((Date.now() - since) / SECOND);
  return seconds > 0 ? formatDuration(seconds * SECOND) : '';
}

function resultLine({ name, since }: Running, tryNumber: number, outcome: Outcome): string {
  const which = `${name}${tryNumber > 1 ? ` (try ${tryNumber})` : ''}`;
  if (outcome.kind === 'succeeded')
    return `${paint('green', '✓')} ${which} ${paint('dim', formatDuration(Date.now() - since))}`;
  const sign = outcome.kind === 'failed' ? paint('red', '✗') : paint('yellow', '-');
  return `${sign} ${which} ${outcome.kind === 'later' ? 'is waiting' : outcome.kind}${outcome.reason && `: ${clip(oneLine(outcome.reason), 300)}`}`;
}
