// The runs that are timed. All have replication factor 3, acks=all, 1 ms latency and no consumer.

/** @typedef {{brokers: number, partitions: number, rate: number, seconds: number, kill?: boolean, recordSize?: number, producers?: number}} Size */

/** @type {Size} */
export const HOUR = { brokers: 3, partitions: 1, rate: 10, seconds: 3600 };
/** @type {Size} */
export const LARGE = { brokers: 30, partitions: 3000, rate: 1000, seconds: 600, kill: true };
/** @type {Size} */
export const BUSY = { brokers: 9, partitions: 600, rate: 20_000, seconds: 1200, kill: true, recordSize: 1000 };
/** @type {Size} */
export const DAY = { brokers: 3, partitions: 1, rate: 100, seconds: 86_400 };
/** @type {Size} `rate` is each producer's. */
export const CROWD = { brokers: 3, partitions: 1, rate: 10, seconds: 60, producers: 100 };
/** @type {Size} What each tenfold growth is compared with. */
export const BASE = { brokers: 6, partitions: 100, rate: 50, seconds: 300 };

/** @param {Size} size */
export const scenario = ({ brokers, partitions, rate, seconds, kill, recordSize, producers = 1 }) => `duration ${seconds}s
brokers ${Array.from({ length: brokers }, (_, index) => index + 1).join(" ")}
topic orders partitions=${partitions} replication.factor=3
${Array.from({ length: producers }, (_, index) => `producer app${index || ""} rate=${rate}/s acks=all${recordSize ? ` record.size=${recordSize}` : ""}`).join("\n")}
${kill ? `at ${seconds / 2}s kill 1\n` : ""}`;

/**
 * Writes are refused for this long, and the application keeps what fails. Its records all arrive in the end.
 * @param {number} seconds
 */
export const outage = (seconds) => `duration ${seconds + 60}s
topic orders replicas=1,2,3 min.insync.replicas=3
producer app rate=100/s on-error=queue
at 10s stop 3
at ${seconds + 10}s start 3
`;
