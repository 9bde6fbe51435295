fn main() -> std::process::ExitCode {
    omatron_scheduler::main()
}
