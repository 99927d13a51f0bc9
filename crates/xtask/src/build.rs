//! Builds the site: compiles each wasm into target/web/, then has web/build/ put dist/ together.

use std::fs;
use std::path::Path;

use crate::shell::{self, Result, run};
use crate::tools::{self, WASM_TARGET};

const PARTS: [&str; 4] = ["app", "worker", "embed", "data"];

/// What rustc turns on for this target, which wasm-opt must be told once the sections that say so are stripped.
const WASM_FEATURES: [&str; 6] = [
    "--enable-bulk-memory",
    "--enable-multivalue",
    "--enable-mutable-globals",
    "--enable-nontrapping-float-to-int",
    "--enable-reference-types",
    "--enable-sign-ext",
];

/// Chosen for the size after gzip, which likes small functions, and similar ones side by side.
const SHRINKING: [&str; 7] = [
    "-Oz",
    "--one-caller-inline-max-function-size=8",
    "--low-memory-unused",
    "--zero-filled-memory",
    "--reorder-functions-by-name",
    "--strip-debug",
    "--strip-producers",
];

pub struct Plan<'a> {
    debug: bool,
    /// Empty for the whole site.
    parts: Vec<&'a str>,
}

impl<'a> Plan<'a> {
    pub fn parse(arguments: &[&'a str]) -> Result<Self> {
        let parts: Vec<&str> = arguments.iter().copied().filter(|word| *word != "--debug").collect();
        match parts.iter().find(|part| !PARTS.contains(part)) {
            Some(part) => Err(format!("no part is called `{part}`; there are {}", PARTS.join(", ")).into()),
            None => Ok(Plan { debug: arguments.contains(&"--debug"), parts }),
        }
    }

    pub fn build(&self) -> Result {
        tools::node_packages()?;
        for part in ["app", "worker", "embed", "tools"] {
            // The figure's script holds the bindings of the tools, so the two are built together.
            if self.parts.is_empty() || self.parts.contains(if part == "tools" { &"embed" } else { &part }) {
                self.compile(part)?;
            }
        }
        let mode = if self.debug { "debug" } else { "release" };
        run("node", &[&["web/build/assemble.js", mode], &self.parts[..]].concat())
    }

    fn compile(&self, part: &str) -> Result {
        tools::wasm()?;
        let folder = shell::target().join("web").join(part);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        let out = folder.to_string_lossy();
        if part == "app" { self.compile_page(&out) } else { self.compile_library(part, &out) }?;
        if !self.debug {
            for file in shell::files(&folder)?.iter().filter(|file| file.extension().is_some_and(|e| e == "wasm")) {
                shrink(&file.to_string_lossy())?;
            }
        }
        Ok(())
    }

    fn compile_page(&self, out: &str) -> Result {
        tools::trunk()?;
        // Integrity hashes are off because wasm-opt runs after Trunk has written them.
        let mut arguments = vec!["build", "--offline", "--no-sri", "--public-url", "./", "--dist", out];
        arguments.extend(["--log", "warn"]);
        if self.debug {
            arguments.push("--filehash=false");
        } else {
            arguments.extend(["--release", "--cargo-profile", "wasm", "--features", "split"]);
        }
        // Trunk's --offline, which keeps it from downloading tools, also keeps cargo from downloading crates.
        run("cargo", &["fetch", "--quiet"])?;
        run("trunk", &arguments)?;
        if self.debug {
            return Ok(());
        }
        // Trunk cannot split a wasm, so the one that it wrote is replaced, under the same name.
        let written = shell::files(Path::new(out))?;
        let name = written.iter().find_map(|file| file.file_name()?.to_str()?.strip_suffix("_bg.wasm"));
        let whole = shell::target().join(WASM_TARGET).join("wasm/isrlab-app.wasm");
        split(&whole, out, name.ok_or("Trunk wrote no wasm")?)
    }

    fn compile_library(&self, part: &str, out: &str) -> Result {
        let (profile, folder) = if self.debug { ("dev", "debug") } else { ("wasm", "wasm") };
        let package = format!("isrlab-{part}");
        let cargo = ["build", "--lib", "--package", &package, "--target", WASM_TARGET, "--profile", profile];
        let wasm = shell::target().join(WASM_TARGET).join(folder).join(format!("isrlab_{part}.wasm"));
        run("cargo", &cargo)?;
        if part == "embed" { split(&wasm, out, part) } else { bind(&wasm.to_string_lossy(), out, part, &[]) }
    }
}

/// Writes the main module of `whole` with its bindings as `name`, and beside them the modules that load on demand.
fn split(whole: &Path, out: &str, name: &str) -> Result {
    let (whole, bindings) = (whole.to_string_lossy(), format!("./{name}.js"));
    let main = whole.replace(".wasm", ".main.wasm");
    run("cargo", &["run", "--quiet", "--package", "isrlab-split", "--", &whole, &main, out, &bindings])?;
    // The other modules reach the main one through its table and memory.
    bind(&main, out, name, &["--keep-lld-exports", "--no-demangle"])
}

fn bind(wasm: &str, out: &str, name: &str, options: &[&str]) -> Result {
    let arguments = [wasm, "--target=web", "--omit-default-module-path", "--out-dir", out, "--out-name", name];
    run("wasm-bindgen", &[&arguments, options].concat())
}

fn shrink(wasm: &str) -> Result {
    tools::wasm_opt()?;
    run("wasm-opt", &[&[wasm, "-o", wasm], &SHRINKING[..], &WASM_FEATURES[..]].concat())
}
