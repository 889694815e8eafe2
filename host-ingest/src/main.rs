fn main() -> std::process::ExitCode {
    rtkmon::cli::main()
}
