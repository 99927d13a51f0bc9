import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.reflect.*;
import java.util.*;
import javax.management.*;

/** One stock Kafka server, with a probe on stdin for its offsets and metrics. Reflection keeps it version-neutral. */
public class Node {
    static final String[] METRICS = {
        "UnderReplicatedPartitions", "UnderMinIsrPartitionCount", "AtMinIsrPartitionCount", "IsrShrinksPerSec",
        "IsrExpandsPerSec", "OfflinePartitionsCount", "UncleanLeaderElectionsPerSec",
        "ElectionFromEligibleLeaderReplicasPerSec", "ActiveControllerCount"};
    static volatile double appendsPerSecond = 0;
    static volatile long fetchDelayMs = 0;

    public static void main(String[] args) throws Exception {
        Properties props = org.apache.kafka.common.utils.Utils.loadProps(args[0]);
        kafka.server.KafkaRaftServer server = new kafka.server.KafkaRaftServer(
            kafka.server.KafkaConfig.fromProps(props, false), org.apache.kafka.common.utils.Time.SYSTEM);
        Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown));
        server.startup();
        System.out.println("ready");
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            if (line.startsWith("slow ")) appendsPerSecond = Double.parseDouble(line.substring(5));
            else if (line.startsWith("slow-leader ")) fetchDelayMs = Long.parseLong(line.split(" ")[1]);
            else probe(server, line.substring("probe ".length()));
        }
        Runtime.getRuntime().halt(1);
    }

    static void probe(Object server, String tag) {
        try {
            Field field = server.getClass().getDeclaredField("broker");
            field.setAccessible(true);
            scala.Option<?> broker = (scala.Option<?>) field.get(server);
            if (broker.isDefined()) {
                Object logs = call(call(broker.get(), "logManager"), "allLogs");
                Iterable<?> all = logs instanceof Iterable<?> it ? it
                    : scala.jdk.javaapi.CollectionConverters.asJava((scala.collection.Iterable<?>) logs);
                for (Object log : all)
                    System.out.println("log " + tag + " " + call(log, "topicPartition") + " "
                        + call(log, "logStartOffset") + " " + call(log, "highWatermark")
                        + " " + call(log, "logEndOffset"));
            }
            if (!tag.equals("end")) return;
            MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
            for (String name : METRICS)
                for (ObjectName bean : beans.queryNames(new ObjectName("kafka.*:name=" + name + ",*"), null))
                    System.out.println("metric " + name + " "
                        + beans.getAttribute(bean, name.endsWith("PerSec") ? "Count" : "Value"));
        } catch (Exception e) {
            e.printStackTrace();
        }
    }

    static Object call(Object on, String method) throws Exception {
        Method m = on.getClass().getMethod(method);
        m.setAccessible(true);
        return m.invoke(on);
    }

    /** A slow leader. Only scenarios with a slow leader or disk run the classes that call these two; see Slowdowns. */
    public static void beforeFollowerFetch() throws InterruptedException {
        if (fetchDelayMs > 0) Thread.sleep(fetchDelayMs);
    }

    /** A slow disk. */
    public static void beforeAppend(Object partitionData) throws InterruptedException {
        var data = (org.apache.kafka.common.message.FetchResponseData.PartitionData) partitionData;
        for (Object ignored : org.apache.kafka.common.requests.FetchResponse.recordsOrFail(data).records()) {
            double rate = appendsPerSecond;
            if (rate > 0) Thread.sleep((long) (1000 / rate));
        }
    }
}
