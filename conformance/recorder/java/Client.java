import java.io.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.*;

/** One stock Java client, driven over stdin. Usage: producer|consumer|admin NAME KEY=VALUE... */
public class Client {
    static final BufferedReader IN = new BufferedReader(new InputStreamReader(System.in));
    static int sent = 0;

    public static void main(String[] args) throws Exception {
        Properties props = new Properties();
        for (int i = 2; i < args.length; i++) props.put(args[i].split("=", 2)[0], args[i].split("=", 2)[1]);
        switch (args[0]) {
            case "producer" -> produce(args[1], props);
            case "consumer" -> consume(props);
            default -> administer();
        }
        System.exit(0);
    }

    static void say(String line) {
        System.out.println(System.currentTimeMillis() + " " + line);
    }

    static void produce(String name, Properties props) throws Exception {
        String topic = (String) props.remove("topic"), fixed = (String) props.remove("partition");
        int size = Integer.parseInt((String) Objects.requireNonNullElse(props.remove("record.size"), "0"));
        var producer = new KafkaProducer<>(props, new StringSerializer(), new StringSerializer());
        int partitions = producer.partitionsFor(topic).size();
        Runnable send = () -> {
            String id = name + ":" + sent;
            int partition = fixed == null ? sent % partitions : Integer.parseInt(fixed);
            String value = id + "\0".repeat(Math.max(0, size - id.length()));
            sent++;
            say("sent " + id);
            producer.send(new ProducerRecord<>(topic, partition, null, value), (meta, e) -> {
                if (e == null) say("acked " + id + " " + topic + "-" + partition + " " + meta.offset());
                else say("failed " + id + " " + errorName(e) + " " + e);
            });
        };
        var thread = Executors.newSingleThreadScheduledExecutor();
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
    }

    static String errorName(Exception e) {
        boolean expired = String.valueOf(e.getMessage()).startsWith("Expiring");
        return expired ? "DELIVERY_TIMEOUT" : Errors.forException(e).name();
    }

    static void consume(Properties props) {
        String topic = (String) props.remove("topic");
        props.putIfAbsent("auto.offset.reset", "earliest");
        var consumer = new KafkaConsumer<>(props, new StringDeserializer(), new StringDeserializer());
        var partitions = consumer.partitionsFor(topic).stream().map(p -> new TopicPartition(topic, p.partition()));
        consumer.assign(partitions.toList());
        consumer.assignment().forEach(consumer::position);
        System.out.println("ready");
        while (true)
            for (var r : consumer.poll(Duration.ofMillis(500)))
                say("read " + r.value().trim() + " " + topic + "-" + r.partition() + " " + r.offset());
    }

    /** Each line is BOOTSTRAP VERB ARGS. A fresh Admin for each, as the shell tools have. */
    static void administer() throws Exception {
        System.out.println("ready");
        for (String line; (line = IN.readLine()) != null; ) {
            String[] w = line.split(" ");
            try (Admin admin = Admin.create(Map.of("bootstrap.servers", w[0]))) {
                say("done " + line.substring(w[0].length() + 1) + " => " + perform(admin, w));
            } catch (ExecutionException e) {
                say("done " + line.substring(w[0].length() + 1) + " => " + Errors.forException(e.getCause()).name());
            }
        }
    }

    static String perform(Admin admin, String[] w) throws Exception {
        switch (w[1]) {
            case "create" -> {
                Map<Integer, List<Integer>> replicas = new TreeMap<>();
                for (String list : w[3].split("/"))
                    replicas.put(replicas.size(), Arrays.stream(list.split(",")).map(Integer::valueOf).toList());
                Map<String, String> configs = new HashMap<>();
                for (int i = 4; i < w.length; i++) configs.put(w[i].split("=")[0], w[i].split("=")[1]);
                admin.createTopics(List.of(new NewTopic(w[2], replicas).configs(configs))).all().get();
            }
            case "set" -> {
                var on = w.length > 3 ? new ConfigResource(ConfigResource.Type.TOPIC, w[3].split("=")[1])
                    : new ConfigResource(ConfigResource.Type.BROKER, "");
                var entry = new ConfigEntry(w[2].split("=")[0], w[2].split("=")[1]);
                var change = new AlterConfigOp(entry, AlterConfigOp.OpType.SET);
                admin.incrementalAlterConfigs(Map.of(on, List.of(change))).all().get();
            }
            case "elect" ->
                admin.electLeaders(ElectionType.valueOf(w[2].toUpperCase()), Set.of(partition(w[3]))).all().get();
            case "delete-records" ->
                admin.deleteRecords(Map.of(partition(w[2]), RecordsToDelete.beforeOffset(-1))).all().get();
            default -> throw new IllegalArgumentException(w[1]);
        }
        return "ok";
    }

    static TopicPartition partition(String name) {
        int dash = name.lastIndexOf('-');
        return new TopicPartition(name.substring(0, dash), Integer.parseInt(name.substring(dash + 1)));
    }
}
