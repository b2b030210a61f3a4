fn main() -> std::process::ExitCode {
    hemilux::cli::main(std::env::args_os()).into()
}
