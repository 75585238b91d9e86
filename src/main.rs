fn main() -> std::process::ExitCode {
    toruslife::cli::main(std::env::args_os().collect()).into()
}
