// A large, made-up listing, for the benchmark and the browser tests.

/**
 * What `kafka-topics.sh --describe` prints for topics of 50 partitions with three replicas. Every tenth topic has a
 * min ISR of 1, and one partition in 101 a replica out of sync.
 * @param {number} brokers At least 5.
 * @param {number} partitions A multiple of 50.
 */
export function listing(brokers, partitions) {
  const lines = [];
  for (let index = 0; index < partitions; index++) {
    const [topic, number] = [Math.floor(index / 50), index % 50];
    const name = `Topic: events.stream-${topic}`;
    if (number === 0) {
      const configs = `min.insync.replicas=${topic % 10 === 0 ? 1 : 2},segment.bytes=1073741824`;
      lines.push(`${name}\tTopicId: q7Vd2LmTnOa4xKe9RbZwAA\tPartitionCount: 50\tReplicationFactor: 3\tConfigs: ${configs}`);
    }
    const stride = 1 + (topic % Math.floor((brokers - 1) / 2));
    const replicas = [0, 1, 2].map((place) => 1 + ((index + place * stride) % brokers));
    const isr = replicas.slice(0, index % 101 === 100 ? 2 : 3);
    lines.push(`\t${name}\tPartition: ${number}\tLeader: ${isr[0]}\tReplicas: ${replicas}\tIsr: ${isr}\tElr: \tLastKnownElr: `);
  }
  return `${lines.join("\n")}\n`;
}
