//! Any paste is read or refused, and the scenario written from it parses.
#![no_main]

use isrlab_import::{Choices, Cluster, Source, decode, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let reading = read(&[Source { name: "", text: &decode(bytes) }]);
    if let Ok(cluster) = Cluster::assume(&reading, &Choices::default()) {
        let text = cluster.scenario();
        // A cluster may be real and still too large to simulate.
        if let Err(errors) = isrlab_scenario::parse(&text) {
            assert!(errors[0].message.contains("over the limit"), "{}\n{text}", errors[0]);
        }
    }
});
