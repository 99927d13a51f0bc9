// The words of the `show` and `controls` attributes.

export const PARTS = ["title", "stage", "caption", "transport", "timeline", "counts", "verdict"];
export const DEFAULT_PARTS = ["title", "stage", "caption", "transport", "timeline"];

export const CONTROLS = [
  "replica.lag.time.max.ms",
  "unclean.leader.election.enable",
  "acks",
  "min.insync.replicas",
  "replication.factor",
  "rate",
  "kafka",
  "retries",
  "enable.idempotence",
];

export const words = (list: string) => list.split(/[\s,]+/).filter(Boolean);
