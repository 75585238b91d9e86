fn main() -> std::process::ExitCode {
    toruslife::cli::main()
}
