import { defineConfig } from 'millrace';

export default defineConfig({
  local: { slots: 4, data: 'data' },
});
