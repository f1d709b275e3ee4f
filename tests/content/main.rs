//! What mailmoat reads in a mail and what code makes of it, as `inspect --json` shows it.

#[path = "../support/mod.rs"]
mod support;

mod attachments;
mod documents;
mod files;
mod intents;
mod limits;
mod pdf;
mod prompt;
mod properties;
mod reading;
mod screening;
mod secrets;
mod structure;
mod unicode;
mod worker;

use serde_json::Value;
use support::{Home, Mail};

/// One row of `inspect --json`.
#[derive(Debug)]
struct Row(Value);

impl Row {
    fn get(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap()
    }

    /// But for `first-contact`, which says nothing of the content.
    fn findings(&self) -> Vec<&str> {
        let names = self.0["findings"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
        names.filter(|name| *name != "first-contact").collect()
    }

    /// Each name, and whether it was read.
    fn attachments(&self) -> Vec<(&str, bool)> {
        let files = self.0["attachments"].as_array().unwrap().iter();
        files.map(|file| (file["name"].as_str().unwrap(), file["read"] == true)).collect()
    }

    #[track_caller]
    fn shows(&self, words: &str) {
        assert!(self.get("text").contains(words) && self.get("prompt").contains(words), "{words:?} in {self:#?}");
    }

    #[track_caller]
    fn hides(&self, words: &str) {
        let leaks = self.get("text").contains(words) || self.get("prompt").contains(words);
        assert!(self.get("hidden").contains(words) && !leaks, "{words:?} in {self:#?}");
    }
}

fn letter() -> Mail {
    Mail::from("anna@shop.test")
}

/// A mail from its other headers and its body, written with "\n".
fn raw(rest: impl AsRef<[u8]>) -> Vec<u8> {
    [b"From: anna@shop.test\n", rest.as_ref()].concat()
}

fn inspect_all(mails: impl IntoIterator<Item = Vec<u8>>) -> Vec<Row> {
    let home = Home::new();
    let paths: Vec<_> =
        mails.into_iter().enumerate().map(|(index, mail)| home.write(&format!("{index}.eml"), mail)).collect();
    let dns = home.dns(&[]);
    let arguments: Vec<_> =
        ["inspect", "--json", "--dns", &dns].into_iter().chain(paths.iter().map(String::as_str)).collect();
    let rows = home.run(&arguments).ok().rows();
    assert_eq!(rows.len(), paths.len());
    rows.into_iter().map(Row).collect()
}

fn inspect(mail: Vec<u8>) -> Row {
    inspect_all([mail]).remove(0)
}
