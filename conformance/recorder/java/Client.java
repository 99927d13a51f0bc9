import java.io.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.*;

/** One stock Java client, driven over stdin. Usage: producer|consumer NAME KEY=VALUE... */
public class Client {
    static final BufferedReader IN = new BufferedReader(new InputStreamReader(System.in));
    static int sent = 0;

    public static void main(String[] args) throws Exception {
        Properties props = new Properties();
        for (int i = 2; i < args.length; i++) props.put(args[i].split("=", 2)[0], args[i].split("=", 2)[1]);
        if (args[0].equals("producer")) produce(args[1], props);
        else consume(props);
    }

    static void say(String line) {
        System.out.println(System.currentTimeMillis() + " " + line);
    }

    static void produce(String name, Properties props) throws Exception {
        String topic = (String) props.remove("topic"), fixed = (String) props.remove("partition");
        int size = Integer.parseInt((String) Objects.requireNonNullElse(props.remove("record.size"), "0"));
        sent = Integer.parseInt((String) props.remove("sent"));
        var producer = new KafkaProducer<>(props, new StringSerializer(), new StringSerializer());
        int partitions = producer.partitionsFor(topic).size();
        Runnable send = () -> {
            String id = name + ":" + sent;
            int partition = fixed == null ? sent % partitions : Integer.parseInt(fixed);
            String value = id + "\0".repeat(Math.max(0, size - id.length()));
            sent++;
            say("sent " + id + " " + topic + "-" + partition);
            producer.send(new ProducerRecord<>(topic, partition, null, value), (meta, e) -> {
                if (e == null) say("acked " + id + " " + topic + "-" + partition + " " + meta.offset());
                else say("failed " + id + " " + errorName(e) + " " + e);
            });
        };
        var thread = Executors.newSingleThreadScheduledExecutor();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            thread.shutdown();
            producer.close();
        }));
        Future<?> steady = null;
        System.out.println("ready");
        for (String line; (line = IN.readLine()) != null; ) {
            double n = Double.parseDouble(line.split(" ")[1]);
            if (line.startsWith("send")) {
                for (int i = 0; i < n; i++) thread.execute(send);
                continue;
            }
            if (steady != null) steady.cancel(false);
            long period = n > 0 ? (long) (1e6 / n) : 0;
            if (period > 0) steady = thread.scheduleAtFixedRate(send, period / 2, period, TimeUnit.MICROSECONDS);
        }
        Runtime.getRuntime().halt(1);
    }

    static String errorName(Exception e) {
        boolean expired = String.valueOf(e.getMessage()).startsWith("Expiring");
        return expired ? "DELIVERY_TIMEOUT" : Errors.forException(e).name();
    }

    static void sayRead(String value, ConsumerRecord<?, ?> r) {
        say("read " + value.trim() + " " + r.topic() + "-" + r.partition() + " " + r.offset());
    }

    /**
     * It makes its consumer when stdin says how to begin: `settled` finds its place before time 0, `committed` also
     * commits that, `translated` goes to the mirror's last checkpoint, and `group` leaves all to the first poll.
     */
    static void consume(Properties props) throws Exception {
        String topic = (String) props.remove("topic");
        int count = Integer.parseInt((String) props.remove("partitions"));
        props.putIfAbsent("auto.offset.reset", "earliest");
        System.out.println("waiting");
        String how = IN.readLine();
        var consumer = new KafkaConsumer<>(props, new StringDeserializer(), new StringDeserializer());
        consumer.assign(IntStream.range(0, count).mapToObj(number -> new TopicPartition(topic, number)).toList());
        if (how.equals("settled") || how.equals("committed")) consumer.assignment().forEach(consumer::position);
        if (how.equals("committed") && props.containsKey("group.id")) consumer.commitSync();
        if (how.equals("translated") && props.containsKey("group.id"))
            translatedOffsets(props).forEach((partition, place) -> consumer.seek(partition, place.offset()));
        var closed = new Semaphore(0);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            consumer.wakeup();
            closed.acquireUninterruptibly();
        }));
        System.out.println("ready");
        try (consumer) {
            while (true) for (var r : consumer.poll(Duration.ofMillis(500))) sayRead(r.value(), r);
        } catch (WakeupException stopped) {
            // Closing has committed once more.
        } finally {
            closed.release();
        }
    }

    @SuppressWarnings("unchecked")
    static Map<TopicPartition, OffsetAndMetadata> translatedOffsets(Properties props) throws Exception {
        var standby = new HashMap<>(Map.of("bootstrap.servers", props.get("bootstrap.servers")));
        return (Map<TopicPartition, OffsetAndMetadata>) Class.forName("org.apache.kafka.connect.mirror.RemoteClusterUtils")
            .getMethod("translateOffsets", Map.class, String.class, String.class, Duration.class)
            .invoke(null, standby, "primary", props.get("group.id"), Duration.ofSeconds(10));
    }
}
