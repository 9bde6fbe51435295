fn main() -> std::process::ExitCode {
    omatron_mcp_bridge::main()
}
