//! Compiles the one recipient and the word files into the binary.

#[path = "src/terms/address.rs"]
mod address;
#[path = "src/terms/word_files.rs"]
mod word_files;

fn main() {
    pack_relocations();
    println!("cargo::rerun-if-changed=words");
    if let Err(fault) = word_files::compile() {
        println!("cargo::error={fault}");
    }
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

/// Saves nearly 2 MB of memory. Only glibc 2.36 or later loads such a binary, so it is done for this machine alone.
fn pack_relocations() {
    let glibc = || {
        let answer = std::process::Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
        let version = String::from_utf8(answer).ok()?;
        version.trim().strip_prefix("glibc 2.")?.split('.').next()?.parse::<u32>().ok()
    };
    if std::env::var_os("HOST") == std::env::var_os("TARGET") && glibc().is_some_and(|minor| minor >= 36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}
