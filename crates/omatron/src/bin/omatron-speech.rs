fn main() -> std::process::ExitCode {
    omatron_speech::main()
}
