// The runs that are timed. All have replication factor 3, acks=all, 1 ms latency and no consumer.

/** @typedef {{brokers: number, partitions: number, rate: number, seconds: number, kill?: boolean}} Size */

/** @type {Size} */
export const HOUR = { brokers: 3, partitions: 1, rate: 10, seconds: 3600 };
/** @type {Size} */
export const LARGE = { brokers: 30, partitions: 3000, rate: 1000, seconds: 600, kill: true };
/** @type {Size} What each tenfold growth is compared with. */
export const BASE = { brokers: 6, partitions: 100, rate: 50, seconds: 300 };

/** @param {Size} size */
export const scenario = ({ brokers, partitions, rate, seconds, kill }) => `duration ${seconds}s
brokers ${Array.from({ length: brokers }, (_, index) => index + 1).join(" ")}
topic orders partitions=${partitions} replication.factor=3
producer app rate=${rate}/s acks=all
${kill ? `at ${seconds / 2}s kill 1\n` : ""}`;
