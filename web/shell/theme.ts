import { preference, signalOf } from '../ui/signal.ts';

export const themeChoice = preference('theme', ['system', 'light', 'dark']);

/** The theme in force. A canvas must be told when it changes. */
export const theme = signalOf<'light' | 'dark'>('light');

export function applyTheme(): void {
  const prefersDark = matchMedia('(prefers-color-scheme: dark)');
  function apply(): void {
    const choice = themeChoice.get();
    const chosen = choice !== 'system' ? choice : prefersDark.matches ? 'dark' : 'light';
    document.documentElement.dataset.theme = chosen;
    theme.set(chosen);
  }
  prefersDark.addEventListener('change', apply);
  themeChoice.subscribe(apply);
  apply();
}
