fn main() -> std::process::ExitCode {
    omatron_conversation::main()
}
