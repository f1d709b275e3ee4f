//! Turns `words/*.toml` into constants, so that no process parses them and a missing key does not compile.
//! `build.rs` runs this. No other code knows which languages exist.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;

type Tables<T> = BTreeMap<String, BTreeMap<String, T>>;

/// Writes a module for each table, with a `Phrase` for each key.
pub fn compile() -> Result<(), Box<dyn Error>> {
    let mut tables = Tables::<BTreeMap<String, String>>::new();
    for file in std::fs::read_dir("words")? {
        let path = file?.path();
        let Some(code) = path.file_stem().filter(|_| path.extension() == Some("toml".as_ref())) else { continue };
        let own: Tables<String> = toml::from_str(&std::fs::read_to_string(&path)?)
            .map_err(|error| format!("{}: {}", path.display(), error.to_string().replace('\n', " ")))?;
        for (table, phrases) in own {
            for (key, text) in phrases {
                let versions = tables.entry(table.clone()).or_default().entry(key).or_default();
                versions.insert(code.to_string_lossy().into(), text);
            }
        }
    }
    let mut source = String::new();
    for (table, phrases) in tables {
        let (mut constants, mut index) = (String::new(), String::new());
        for (key, versions) in phrases {
            let name = key.to_uppercase().replace('-', "_");
            let entries = versions.values().flat_map(|list| list.split(',')).map(str::trim);
            let entries = Vec::from_iter(entries.filter(|entry| !entry.is_empty()));
            writeln!(constants, "pub const {name}: Phrase = Phrase(&{:?}, &{entries:?});", Vec::from_iter(&versions))?;
            write!(index, "({key:?}, {name}),")?;
        }
        writeln!(
            source,
            "pub mod {table} {{ use super::*; {constants} pub const TABLE: Table = Table(&[{index}]); }}"
        )?;
    }
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("words.rs"), source)?)
}
