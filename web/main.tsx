import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/queries.ts';
import { App } from './shell/app.tsx';
import { applyTheme } from './shell/theme.ts';
import { enter } from './sign-in/session.ts';
import './styles/index.css';

applyTheme();

const root = document.getElementById('root');
if (root && (await enter())) {
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  );
}
