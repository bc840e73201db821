/** How long the protocol waits, in milliseconds. Each place that the engine runs has its own pace. */
export interface Timing {
  /** Between ticks. Whatever is due sooner gets a delayed message. */
  tick: number;
  /** How long a claim lasts, and how often its owner renews it. */
  lease: number;
  renew: number;
  /** Before looking into a dispatch that has sent no news. It doubles while nobody claims it. */
  look: { first: number; most: number };
  /** Before looking again at a blocked run or a full DAG, in case a nudge was lost. */
  recheck: { first: number; most: number };
  /** How long a running try's log may go unsaved. */
  logFlush: number;
}
