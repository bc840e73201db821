/** What can be known of the processes that hold leases. It only saves time: leases end by themselves. */
export interface Owners {
  /** True only if the process has certainly ended. */
  isGone: (owner: string) => boolean;
  /** Asks the holder of a lease to look at it now. */
  interrupt: (token: string) => void;
}
