fn main() -> std::process::ExitCode {
    omatron_policy::main()
}
