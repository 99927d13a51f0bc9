//! Any fragment is read or refused, and what is read survives another round.
#![no_main]

use isrlab_scenario::link::{decode, encode, is_link, seal};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // With a true checksum the bytes reach the decompressor, and once deflated, the reader of fields.
    let deflated = miniz_oxide::deflate::compress_to_vec(bytes, 1);
    for url in [String::from_utf8_lossy(bytes).into_owned(), seal("v1.", bytes), seal("v1.", &deflated)] {
        is_link(&url);
        if let Ok(link) = decode(&url) {
            assert_eq!(decode(&encode(&link)), Ok(link));
        }
    }
});
