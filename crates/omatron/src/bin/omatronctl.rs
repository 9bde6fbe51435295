fn main() -> std::process::ExitCode {
    omatron_ctl::main()
}
