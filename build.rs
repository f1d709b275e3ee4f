//! Compiles the one recipient into the binary.

#[path = "src/outbox/address.rs"]
mod address;

fn main() {
    println!("cargo::rerun-if-env-changed=MAILMOAT_FORWARD_TO");
    let given = std::env::var_os("MAILMOAT_FORWARD_TO");
    let given = given.as_deref().map(|value| value.to_string_lossy());
    match given.as_deref().map_or_else(|| Ok(address::DEFAULT.into()), address::parse) {
        Ok(address) => println!("cargo::rustc-env=MAILMOAT_COMPILED_ADDRESS={address}"),
        Err(fault) => {
            println!("cargo::error=MAILMOAT_FORWARD_TO {fault}. Set it to one bare address, such as you@example.org.")
        }
    }
}
