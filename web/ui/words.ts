export function countOf(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString('en-US')} ${amount === 1 ? one : many}`;
}

export function dollars(amount: number): string {
  return amount.toLocaleString('en-US', { style: 'currency', currency: 'USD' });
}

const CONTROLS: Record<string, string> = {
  '--rerun': '“Rerun”',
  '--downstream': '“Downstream”',
  '--ignore-dependencies': '“Ignore dependencies”',
};

/** The server words its advice for the command line. */
export function inConsoleWords(message: string): string {
  return message.replace(/--[a-z-]+/g, (flag) => CONTROLS[flag] ?? flag);
}

/** Whether the text has every word that was typed, in any order. */
export function contains(text: string, typed: string): boolean {
  const lower = text.toLowerCase();
  return typed
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

/** Such as `load[3]`. */
export function withItem({ task, item }: { task: string; item?: number }): string {
  return item === undefined ? task : `${task}[${item}]`;
}
