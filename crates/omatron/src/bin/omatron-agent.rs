fn main() -> std::process::ExitCode {
    omatron_agent::main()
}
