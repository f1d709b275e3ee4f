//! Folders as the server lists them, and which of them hold sent, archived and junk mail.

use crate::config::Folder;
use crate::terms::words::{Phrase, folder_names};

#[derive(Clone, PartialEq, Eq)]
pub struct Listed {
    /// In modified UTF-7 (RFC 3501, 5.1.3).
    pub(super) wire_name: String,
    pub(super) delimiter: Option<char>,
    /// Such as `\Junk` (RFC 6154).
    pub(super) special_use: Option<&'static str>,
}

/// A special use, and the usual names for a server that marks none.
pub type Purpose = (&'static str, Phrase);

pub const SENT: Purpose = ("\\Sent", folder_names::SENT);
pub const ARCHIVE: Purpose = ("\\Archive", folder_names::ARCHIVE);
pub const JUNK: Purpose = ("\\Junk", folder_names::JUNK);

impl Listed {
    pub fn inbox() -> Self {
        Self { wire_name: "INBOX".into(), delimiter: None, special_use: None }
    }

    pub fn name(&self) -> String {
        // A careless server leaves the "&" of "R&D-2" as it is.
        encodify::utf7::IMAP.decode(&self.wire_name).unwrap_or_else(|_| self.wire_name.clone())
    }

    /// As if the config named it, but it may go away.
    pub fn folder(&self) -> Folder {
        Folder { name: self.name(), required: false }
    }

    /// The folder that the config means by `name`: by exact name or special use, else whatever the letter case.
    pub fn find<'a>(folders: &'a [Self], name: &str) -> Option<&'a Self> {
        let exact = |folder: &&Self| {
            folder.name() == name
                || folder.wire_name == name
                || folder.special_use.is_some_and(|special| special.eq_ignore_ascii_case(name))
        };
        let alike = |folder: &&Self| folder.name().to_lowercase() == name.to_lowercase();
        folders.iter().find(exact).or_else(|| folders.iter().find(alike))
    }

    /// The folders for a purpose, each with whether it is only one below such a folder, like `Archive/2026`.
    pub fn having(folders: &[Self], (special_use, names): Purpose) -> impl Iterator<Item = (&Self, bool)> {
        let marked: Vec<_> = folders.iter().filter(|it| it.special_use == Some(special_use)).map(Self::path).collect();
        folders.iter().filter_map(move |folder| {
            let path = folder.path();
            let depth = match marked.as_slice() {
                [] => names.lists(path.first()?).then_some(1)?,
                marked => marked.iter().filter(|parent| path.starts_with(parent)).map(Vec::len).max()?,
            };
            Some((folder, path.len() > depth))
        })
    }

    /// By special use or by name: a mail program may keep a junk folder of its own.
    pub fn is_junk(&self) -> bool {
        Self::having(std::slice::from_ref(self), JUNK).next().is_some()
    }

    /// In lower case, without the `INBOX` or `[Gmail]` that some servers put all folders under.
    fn path(&self) -> Vec<String> {
        let name = self.name().to_lowercase();
        let mut path: Vec<String> = name.split(|c| Some(c) == self.delimiter).map(Into::into).collect();
        if let [first, _, ..] = path.as_slice()
            && (first == "inbox" || first.starts_with('['))
        {
            path.remove(0);
        }
        path
    }
}
