import java.io.OutputStream;
import java.util.Map;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.common.TopicPartition;

/** Stock MirrorMaker 2, and an interceptor that prints what it reads. Reflection lets it compile without that jar. */
public class Mirror implements ConsumerInterceptor<byte[], byte[]> {
    public static void main(String[] args) throws Exception {
        Class<?> maker = Class.forName("org.apache.kafka.connect.mirror.MirrorMaker");
        new Thread(() -> {
            try {
                maker.getMethod("main", String[].class).invoke(null, (Object) args);
            } catch (ReflectiveOperationException e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        }).start();
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(1);
    }

    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        for (var r : records) if (!r.topic().startsWith("mm2-")) Client.sayRead(new String(r.value()), r);
        return records;
    }

    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    public void configure(Map<String, ?> configs) {}

    public void close() {}
}
