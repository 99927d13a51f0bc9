//! The build script of each crate whose wasm is split.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|target| target == "wasm32") {
        // Splitting needs to know what refers to what, which the linker drops unless asked.
        println!("cargo::rustc-link-arg=--emit-relocs");
        // The data lies above the stack, and an address below 1 MiB is a byte shorter wherever the code names it.
        println!("cargo::rustc-link-arg=-zstack-size={}", 768 << 10);
    }
    println!("cargo::rerun-if-changed=../split/link.rs");
}
