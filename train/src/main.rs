//! The `train` command.

fn main() -> std::process::ExitCode {
    spider_gym_train::run_from(std::env::args_os())
}
