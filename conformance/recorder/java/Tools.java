import java.util.*;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.common.*;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.Errors;

/** The admin calls of Kafka's shell tools. Each line of stdin is BOOTSTRAP VERB ARGS, and gets a fresh Admin. */
public class Tools {
    static final List<String> SIDES = List.of("leader", "follower");
    static final Set<String> throttledBrokers = new TreeSet<>(), throttledTopics = new TreeSet<>();

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        for (String line; (line = Client.IN.readLine()) != null; ) {
            String[] w = line.split(" ");
            String done = "done " + line.substring(w[0].length() + 1) + " => ";
            try (Admin admin = Admin.create(Map.of("bootstrap.servers", w[0]))) {
                perform(admin, w);
                Client.say(done + "ok");
            } catch (ExecutionException e) {
                Client.say(done + Errors.forException(e.getCause()).name());
            }
        }
    }

    static void perform(Admin admin, String[] w) throws Exception {
        switch (w[1]) {
            case "create" -> {
                Map<Integer, List<Integer>> replicas = new TreeMap<>();
                for (String list : w[3].split("/")) replicas.put(replicas.size(), ids(list));
                Map<String, String> configs = new HashMap<>();
                for (int i = 4; i < w.length; i++) configs.put(w[i].split("=")[0], w[i].split("=")[1]);
                admin.createTopics(List.of(new NewTopic(w[2], replicas).configs(configs))).all().get();
            }
            case "set" -> {
                var on = w.length > 3 ? topic(w[3].split("=")[1]) : broker("");
                var change = change(w[2].split("=")[0], w[2].split("=")[1]);
                admin.incrementalAlterConfigs(Map.of(on, List.of(change))).all().get();
            }
            case "elect" ->
                admin.electLeaders(ElectionType.valueOf(w[2].toUpperCase()), Set.of(partition(w[3]))).all().get();
            case "delete-records" ->
                admin.deleteRecords(Map.of(partition(w[2]), RecordsToDelete.beforeOffset(-1))).all().get();
            case "delete-topic" -> admin.deleteTopics(List.of(w[2])).all().get();
            case "reassign" -> {
                Optional<NewPartitionReassignment> target =
                    w[3].equals("cancel") ? Optional.empty() : Optional.of(new NewPartitionReassignment(ids(w[3])));
                if (w.length > 4) throttleMove(admin, partition(w[2]), ids(w[3]), w[4]);
                admin.alterPartitionReassignments(Map.of(partition(w[2]), target)).all().get();
            }
            case "throttle" -> {
                if (w[2].equals("off")) liftThrottles(admin);
                else setRates(admin, throttledBrokers, w[2]);
            }
            default -> throw new IllegalArgumentException(w[1]);
        }
    }

    /** As `--throttle` does: it lists this move and those under way, the old replicas as leaders and the new as followers. */
    static void throttleMove(Admin admin, TopicPartition moved, List<Integer> target, String rate) throws Exception {
        var description = admin.describeTopics(List.of(moved.topic())).allTopicNames().get().get(moved.topic());
        var underWay = admin.listPartitionReassignments().reassignments().get();
        Set<String> leaders = new TreeSet<>(), followers = new TreeSet<>(), brokers = new TreeSet<>();
        for (var info : description.partitions()) {
            var move = underWay.get(new TopicPartition(moved.topic(), info.partition()));
            if (move == null && info.partition() != moved.partition()) continue;
            List<Integer> adding = move == null ? List.of() : move.addingReplicas();
            var old = info.replicas().stream().map(it -> it.id()).filter(id -> !adding.contains(id)).toList();
            Set<Integer> involved = new TreeSet<>(info.partition() == moved.partition() ? target : adding);
            involved.addAll(old);
            for (int id : involved) {
                (old.contains(id) ? leaders : followers).add(info.partition() + ":" + id);
                brokers.add(String.valueOf(id));
            }
        }
        var lists = List.of(
            change("leader.replication.throttled.replicas", String.join(",", leaders)),
            change("follower.replication.throttled.replicas", String.join(",", followers)));
        admin.incrementalAlterConfigs(Map.of(topic(moved.topic()), lists)).all().get();
        throttledTopics.add(moved.topic());
        throttledBrokers.addAll(brokers);
        setRates(admin, brokers, rate);
    }

    static void setRates(Admin admin, Set<String> brokers, String rate) throws Exception {
        Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
        for (String id : brokers) changes.put(broker(id), onBothSides("rate", rate));
        admin.incrementalAlterConfigs(changes).all().get();
    }

    static void liftThrottles(Admin admin) throws Exception {
        setRates(admin, throttledBrokers, null);
        for (String name : throttledTopics)
            admin.incrementalAlterConfigs(Map.of(topic(name), onBothSides("replicas", null))).all().get();
        throttledBrokers.clear();
        throttledTopics.clear();
    }

    static List<AlterConfigOp> onBothSides(String what, String value) {
        return SIDES.stream().map(side -> change(side + ".replication.throttled." + what, value)).toList();
    }

    /** With no value, it deletes the setting. */
    static AlterConfigOp change(String key, String value) {
        var type = value == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET;
        return new AlterConfigOp(new ConfigEntry(key, value), type);
    }

    static ConfigResource topic(String name) {
        return new ConfigResource(ConfigResource.Type.TOPIC, name);
    }

    static ConfigResource broker(String id) {
        return new ConfigResource(ConfigResource.Type.BROKER, id);
    }

    static List<Integer> ids(String list) {
        return Arrays.stream(list.split(",")).map(Integer::valueOf).toList();
    }

    static TopicPartition partition(String name) {
        int dash = name.lastIndexOf('-');
        return new TopicPartition(name.substring(0, dash), Integer.parseInt(name.substring(dash + 1)));
    }
}
