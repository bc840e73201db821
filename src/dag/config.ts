/** What `millrace.config.ts` exports by default. */
export interface Config {
  /** For `millrace run` and `millrace dev`. */
  local?: {
    /** Tasks at once. Default: the number of cores, and at least 4. */
    slots?: number;
    /** The folder that `ctx.publish` writes under. Default: `data`. */
    data?: string;
  };
}

export function defineConfig(config: Config): Config {
  return config;
}
