/// Each pass frees hundreds of megabytes, which the system's allocator would hand back and ask for again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    hemilux::cli::main(std::env::args_os()).into()
}
