/** Which driver of which backfill. Each launch is started at most once. */
export interface Launch {
  backfill: string;
  number: number;
}

/** Runs backfills' drivers elsewhere, and restarts one that dies a few times. */
export interface Launcher {
  /** Starts a launch unless it was started before. Resolves to the reason if it is over, or cannot start. */
  ensure(launch: Launch): Promise<string | undefined>;
}
