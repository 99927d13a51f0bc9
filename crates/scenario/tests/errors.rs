//! Each fault gives one error, at its place, that says what was expected.

use isrlab_scenario::parse;

const HEADER: &str = "topic orders replicas=1,2,3\nproducer app topic=orders\nconsumer reader topic=orders\n";

/// Faulty lines, with `^` where the error must point, and words that its message must have.
const CASES: &str = "
^topik t                               => did you mean `topic`
^min.insync.replicas=2                 => `set`
^kill 3                                => `at TIME`
isrlab ^2                              => newer isrlab
kafka ^latest                          => 4.4, 3.9, 3.6
kafka ^4.1                             => 4.4 behaves most like it
kafka ^4.0.1                           => 3.9 behaves most like it
kafka ^3.7                             => 3.9 behaves most like it
kafka ^3.5                             => 3.6 behaves most like it
kafka ^2.8                             => ZooKeeper
kafka ^5.0                             => 4.4 is the nearest
seed 1 ; ^seed 2                       => twice
seed 1 ^2                              => end of the line
title^                                 => text of the title
duration ^0s                           => at least 1ms
duration 10s ; at ^11s kill 1          => within the duration of 10s
bandwidth ^0MB/s                       => above zero
brokers 1 2 3 ^2                       => twice
brokers 1 2 3 ; broker ^3 rack=a       => twice
brokers 1 2 3 ; broker 4 ^rak=a        => did you mean `rack`
controllers on 1,^4                    => declared broker (1, 2, 3)
controllers ^0                         => at least 1
controller ^c4 rack=a                  => c1 to c3
controllers on 1 ; controller ^c1 rack=a => runs on a broker
set ^replica.lag.time.max=1s           => did you mean `replica.lag.time.max.ms`
set ^acks=1                            => `producer` line
set flush.ms=1 ; set ^log.flush.interval.ms=2 => twice
set replica.lag.time.max.ms=^400       => replica.fetch.wait.max.ms (500ms)
set replica.lag.time.max.ms=1m replica.fetch.wait.max.ms=^31s => replica.socket.timeout.ms
set request.timeout.ms=^2147483648     => 2147483647
set leader.imbalance.check.interval.seconds=^0 => seconds
kafka 3.9 ; set eligible.leader.replicas.version=^1 => Kafka 3.9
topic ^orders                          => twice
topic ^a/b                             => topic name
topic t replicas=1,^1                  => twice
topic t replicas=1,^4 ; at 1s expect t-7 leader=1 => declared broker
topic t replication.factor=^4          => at most 3
topic t replicas=1 partitions=^2       => agrees
topic t replicas=3 partitions=^6       => `replication.factor=3`
topic t replicas=^5                    => `replication.factor=5`
topic t min.insync.replicas=^0         => at least 1
topic t unclean.leader.election.enable=^yes => true, false
topic t ^replica.lag.time.max.ms=1s    => `set` line
topic t retention.ms=^ segment.ms=5    => a value
topic t ; consumer ^c                  => several topics
down 1 ; partition orders-0 leader=^1  => running member
partition orders-0 isr=1,2 elr=^2      => outside the ISR
producer ^reader                       => twice
producer ^c1                           => another name
producer p topic=^order                => did you mean `orders`
producer p acks=^2                     => 0, 1, all
producer p acks=1 ^acks=1              => twice
producer p partition=^1                => from 0 to 0
producer p acks=^1 enable.idempotence=true    => acks=all
producer p retries=^0 enable.idempotence=true => above 0
producer p max.in.flight.requests.per.connection=^6 => at most 5
producer p delivery.timeout.ms=^30s    => 30.005s
consumer c isolation.level=^all        => read_committed
at ^5 kill 1                           => a time
at 5s ^kil 1                           => did you mean `kill`
at 5s kill^                            => declared broker
at 5s kill 1 ^2                        => end of the line
at 5s slow ^app 3/s                    => not a client
at 5s reassign orders-0 ^throttle=1MB/s => the new replicas
at 5s reassign orders-0 1,^9           => a declared broker
at 5s drain 1 ^trottle=1MB/s           => did you mean `throttle`
at 5s replace 1 ^1                     => another broker
at 5s loss 1 2 ^0.05                   => from 0.0001% to 100%
at 5s rolling-restart by=^rack         => `rack=` on each broker
at 5s pause 1 for ^20s..2s             => the shorter time first
at 5s pause 1 for 20s every ^10s       => a period longer than the fault
at 5s pause 1 for 2s every ^10s        => `until TIME`
at 5s pause leader:orders-0 for ^2s    => no role
at 5s wipe 1 for ^2s                   => a fault that can be lifted
at 5s ^failover                        => a `standby` line
at 5s restore ^app                     => a `backup` line
mirror ^mm                             => a `standby` line
standby brokers=^2,11                  => an id above the primary's 3
at 5s kill rack:^a                     => declared rack
at 5s cut 1^                           => other side
at 5s cut ^* 1                         => broker id
at 5s cut 1 ^contoller                 => did you mean `controller`
at 5s slow 1 ^0/s                      => above zero
at 5s send ^reader 1                   => declared producer (app)
at 5s elect preferred ^orders-1        => `orders-0`
at 5s set ^replica.lag.time.max.ms=5s  => static
at 5s ask ^Well? | a | b               => starred
at 5s ask Well? | *a | ^*b             => only one
at 5s ^because So.                     => `ask`
at 5s ^highlight isr                   => `say`
at 5s say Hi. ; at 5s highlight ^log   => did you mean `logs`
at 5s expect ^ap lost=0                => did you mean `app`
at 5s expect app^                      => a check
at 5s expect app ^lots=0               => did you mean `lost`
at 5s expect app errors.^NOT_ENOUGH_REPLICA=0 => did you mean `NOT_ENOUGH_REPLICAS`
at 5s expect orders-0 isr^>1           => only numbers
at 5s expect orders-0 hw=1 ^hw=2       => twice
at 5s expect orders-0@2 ^leader=1      => hw, leo
try ^ack Try it.                       => did you mean `acks`
again ^kafak=3.6                       => did you mean `kafka`
^again acks=2                          => 0, 1, all
again ; at 1s kill ^9                  => declared broker
duration ^99999999999999999999h        => limit on duration
producer p rate=^1000001/s             => limit on rate
topic t partitions=^99999999999999999999 => limit on partitions
duration ^1h ; producer p rate=1000000/s => limit on records
duration ^90s ; brokers 1 2 3 4 ; topic t replicas=1,2,3,4 ; producer p topic=t rate=1000000/s => limit on copies
duration ^1s ; topic t partitions=700000 ; consumer a topic=t ; consumer b topic=t ; consumer c topic=t => clients' partitions
duration ^168h ; latency 0ms ; set replica.fetch.wait.max.ms=0 => limit on total work
";

#[test]
fn each_fault_gives_one_error_at_its_place() {
    for case in CASES.trim().lines() {
        let (lines, words) = case.split_once(" => ").unwrap();
        let marked = format!("{HEADER}{}", lines.trim_end().replace(" ; ", "\n"));
        let before = marked.split('^').next().unwrap();
        let place = format!("{}:{}: ", before.split('\n').count(), before.rsplit('\n').next().unwrap().len() + 1);
        let errors = parse(&marked.replace('^', "")).expect_err(case);
        assert_eq!(errors.len(), 1, "{case}\n{errors:?}");
        let error = errors[0].to_string();
        assert!(error.starts_with(&place) && error.contains(words), "{case}\n{error}");
    }
}

#[test]
fn errors_come_in_the_order_of_the_text_and_columns_count_characters() {
    let errors = parse("\u{feff}at\u{a0}1s kill 9\r\nproducer é acks=7\r\ntopic t\r\nkafka 1").unwrap_err();
    let places: Vec<_> = errors.iter().map(|error| (error.line, error.column, error.length)).collect();
    assert_eq!(places, [(1, 12, 1), (2, 17, 1), (4, 7, 1)]);
}

#[test]
fn lone_carriage_returns_are_named() {
    assert!(
        parse("topic t # one\rat 1s kill 1\r").unwrap_err()[0].to_string().starts_with("1:14: expected lines to end")
    );
}

#[test]
fn a_text_with_no_topic_says_so() {
    assert!(parse("# nothing").unwrap_err()[0].to_string().starts_with("1:1: expected a topic"));
}

#[test]
fn messages_stay_few_short_and_free_of_control_characters() {
    let errors = parse(&format!("\u{1b}[2J{}\n", "x".repeat(1_000)).repeat(1_000)).unwrap_err();
    assert_eq!(errors.len(), isrlab_scenario::limits::ERRORS);
    assert!(errors[0].message.len() < 400 && !errors[0].message.contains('\u{1b}'));
}
