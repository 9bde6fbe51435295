fn main() -> std::process::ExitCode {
    omatron_executor::main()
}
