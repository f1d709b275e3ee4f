fn main() -> std::process::ExitCode {
    mailmoat::cli::main()
}
