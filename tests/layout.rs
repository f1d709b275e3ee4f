//! The rules of docs/architecture.md, held against the source.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;

/// From the bottom up. A module may import only those before it.
const ORDER: &str = "mail terms safe_text config state_dir net mailbox sender facts reader content history command \
    screen gist loops model gate quote profile route pipeline entry items notice outbox store feed daemon replay cli";

/// A source file without its comments and its unit tests.
struct Source {
    /// Below src/.
    path: String,
    code: String,
}

impl Source {
    fn module(&self) -> &str {
        self.path.split(['/', '.']).next().unwrap()
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn sources() -> Vec<Source> {
    let read = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        Source { path: path.strip_prefix(root().join("src")).unwrap().display().to_string(), code }
    };
    let is_module = |path: &PathBuf| !path.ends_with("src/lib.rs") && !path.ends_with("src/main.rs");
    let rust = files(&root().join("src")).into_iter().filter(|path| path.extension() == Some("rs".as_ref()));
    rust.filter(is_module).map(read).collect()
}

/// The files whose code matches `pattern`.
fn matching(pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let paths = sources().into_iter().filter(|source| pattern.is_match(&source.code)).map(|source| source.path);
    paths.collect::<BTreeSet<_>>().into_iter().collect()
}

fn outside(module: &str, mut paths: Vec<String>) -> Vec<String> {
    paths.retain(|path| path.split(['/', '.']).next() != Some(module));
    paths
}

#[test]
fn a_module_imports_only_those_below_it() {
    let rank = |module: &str| ORDER.split(' ').position(|known| known == module).expect(module);
    let (import, climb) = (Regex::new(r"crate::(\{|\w+)").unwrap(), Regex::new(r"(super::)+").unwrap());
    let mut upward = BTreeSet::new();
    for source in sources() {
        let imports = import.captures_iter(&source.code).map(|found| found[1].to_owned());
        let above = imports.filter(|module| module == "{" || rank(module) > rank(source.module()));
        upward.extend(above.map(|module| format!("{} imports {module}", source.path)));
        let depth = source.path.trim_suffix("/mod.rs").matches('/').count();
        let leaves_its_module = climb.find_iter(&source.code).any(|path| path.len() / "super::".len() > depth);
        upward.extend(leaves_its_module.then(|| format!("{} climbs out by `super`", source.path)));
    }
    assert_eq!(upward, BTreeSet::new());
}

#[test]
fn only_the_workers_entry_point_calls_the_reader() {
    let names = Regex::new(r"crate::reader\b(::transcript\b)?").unwrap();
    let calls = |source: &Source| names.captures_iter(&source.code).any(|found| found.get(1).is_none());
    let callers = sources().into_iter().filter(calls).map(|source| source.path).collect();
    assert_eq!(outside("reader", callers), ["content/worker/serve.rs"]);
}

#[test]
fn a_sender_a_verdict_and_an_outcome_come_only_from_their_stage_or_the_store() {
    for (name, stage) in [("Sender", "sender/mod.rs"), ("Verdict", "gate/mod.rs"), ("Outcome", "route.rs")] {
        assert_eq!(matching(&format!(r"(struct|enum|type) {name}\b")), [stage]);
        let ways_in = [
            format!(r"derive\([^)]*(Deserialize|Default)[^\]]*\]\s*(#\[[^\]]*\]\s*)*pub struct {name}\b"),
            format!(r"impl[^{{]*(Deserialize|Default|From)[^{{]* for {name}\b"),
            format!(r"pub struct {name}\b *(\(|\{{[^}}]*)pub\b"),
        ];
        assert_eq!(matching(&ways_in.join("|")), [""; 0], "{name}");
    }
    assert_eq!(matching(r"\b(Sender|Verdict|Outcome)::restore\b"), ["store/record.rs"]);
    assert_eq!(outside("store", matching(r"\b(ProfileRecord|restore_outcome)\b")), [""; 0]);
}

#[test]
fn only_the_pipeline_calls_the_gate_and_the_route() {
    for stage in ["gate", "route"] {
        let a_function = format!(r"\b{stage}::([a-z]|\{{([^}}]*, *)?[a-z])");
        assert_eq!(outside(stage, matching(&a_function)), ["pipeline.rs"]);
    }
    let callers = matching(r"judge\.(assess|reassess)\(");
    for shell in ["daemon/", "cli/", "replay/"] {
        assert!(callers.iter().any(|path| path.starts_with(shell)), "{shell} does not go through the pipeline");
    }
}

#[test]
fn screen_gate_route_and_notice_read_no_clock_socket_or_store() {
    let impure =
        matching(r"::now\(|::system\(|\b(tokio|rusqlite|reqwest)::|std::(net|fs|env|process)|crate::(net|store)\b");
    let is_pure_stage =
        |path: &&String| ["screen/", "gate/", "route", "notice/"].iter().any(|own| path.starts_with(own));
    assert!(impure.iter().any(|path| path.starts_with("daemon/")));
    assert_eq!(impure.iter().filter(is_pure_stage).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn only_the_word_files_know_which_languages_exist() {
    let word_files = files(&root().join("words"));
    let codes: Vec<_> = word_files.iter().map(|path| path.file_prefix().unwrap().to_str().unwrap()).collect();
    assert!(codes.contains(&"de"));
    // "en" is the default, and "it" and "es" are words too.
    assert_eq!(matching(r#""(de|fr|nl)"|\b(German|English)\b"#), [""; 0]);
    assert_eq!(matching(r"\b(bitte|rechnung|passwort|januar|fällig|weitergeleitete?|gesendet)\b"), [""; 0]);
}
