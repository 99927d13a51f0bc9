//! The `isrlab` command.

fn main() -> std::process::ExitCode {
    isrlab_cli::main()
}
