fn main() -> std::process::ExitCode {
    omatron_intent::main()
}
