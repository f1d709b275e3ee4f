//! The IMAP commands that touch folders and mail. All of them only read.

use std::collections::BTreeMap;

use async_imap::imap_proto::{AttributeValue, MailboxDatum, NameAttribute, Response};
use jiff::Timestamp;

use super::Failure;
use super::folders::Listed;
use super::session::{Completion, FolderState, Session, is_passing};
use super::wire::Text;
use crate::net::{advice, server_words};

/// A server that understates sizes cannot make one command hold more than this, beyond a single mail.
const MAX_HELD_BYTES: usize = 8 << 20;

/// What the server told of one mail. Any part may be missing.
#[derive(Debug, Default)]
pub struct Attributes {
    /// Its place in the folder, from 1.
    pub position: u32,
    pub size: Option<u32>,
    pub arrived: Option<Timestamp>,
    /// Flags and Gmail's labels.
    pub labels: Vec<String>,
    pub text: Option<Text>,
}

impl Attributes {
    pub fn bytes(&self) -> &[u8] {
        self.text.as_ref().map_or_default(|text| text.bytes.as_slice())
    }
}

/// Mails by UID, and whether the server says that these are all.
pub struct Page {
    pub mails: BTreeMap<u32, Attributes>,
    pub completion: Completion,
}

impl Page {
    /// The mails, unless some may be missing.
    pub fn whole(self, session: &Session) -> Result<BTreeMap<u32, Attributes>, Failure> {
        self.completion.map(|()| self.mails).map_err(|said| session.turned_away(&said))
    }
}

impl Session {
    /// The folders that can hold mail.
    pub async fn list(&mut self) -> Result<Vec<Listed>, Failure> {
        let mut folders = Vec::new();
        let collect = |response: &Response, _| {
            if let Response::MailboxData(MailboxDatum::List(folder)) = response
                && !folder.name_attributes.contains(&NameAttribute::NoSelect)
                && !folder.name.contains(char::is_control)
            {
                let special_use = folder.name_attributes.iter().find_map(special_use);
                // The parser leaves a quoted string's escapes in place.
                let wire_name = folder.name.replace("\\\"", "\"").replace("\\\\", "\\");
                let delimiter = folder.delimiter.as_ref().and_then(|delimiter| delimiter.chars().next());
                folders.push(Listed { wire_name, delimiter, special_use });
            }
        };
        self.require("LIST \"\" \"*\"", collect).await?;
        Ok(folders)
    }

    pub async fn examine(&mut self, folder: &Listed) -> Result<(), Failure> {
        self.folder = FolderState::default();
        let quoted = folder.wire_name.replace('\\', "\\\\").replace('"', "\\\"");
        match self.command(&format!("EXAMINE \"{quoted}\""), |_, _| {}).await? {
            Ok(()) => {}
            Err(said) if is_passing(&said) || advice(&said).is_some() || !self.is_usable() => {
                return Err(self.turned_away(&said));
            }
            Err(said) => {
                return Err(Failure::Setup(format!(
                    "{} will not open the folder {:?}: {}. Check `folders`, and the account's rights.",
                    self.server(),
                    folder.name(),
                    server_words(&said, None)
                )));
            }
        }
        if self.folder.highest_uid.is_none() {
            let last = if self.folder.count == 0 { None } else { self.search("*").await?.pop() };
            self.folder.highest_uid = Some(last.unwrap_or(0));
        }
        self.folder.wire_name = Some(folder.wire_name.clone());
        Ok(())
    }

    pub fn has_open(&self, folder: &Listed) -> bool {
        self.folder.wire_name.as_ref() == Some(&folder.wire_name)
    }

    /// The UIDs that match, in rising order.
    pub async fn search(&mut self, query: &str) -> Result<Vec<u32>, Failure> {
        let mut found = Vec::new();
        let collect = |response: &Response, _| {
            if let Response::MailboxData(MailboxDatum::Search(uids)) = response {
                found.extend(uids);
            }
        };
        self.require(&format!("UID SEARCH {query}"), collect).await?;
        found.sort_unstable();
        found.dedup();
        self.folder.highest_uid = self.folder.highest_uid.max(found.last().copied());
        Ok(found)
    }

    pub async fn fetch_uids(&mut self, uids: &[u32], items: &str) -> Result<Page, Failure> {
        let runs = uids.chunk_by(|a, b| a.checked_add(1) == Some(*b)).filter_map(|run| match run {
            [first, .., last] => Some(format!("{first}:{last}")),
            _ => run.first().map(u32::to_string),
        });
        self.fetch(&format!("UID FETCH {} (UID {items})", runs.collect::<Vec<_>>().join(","))).await
    }

    /// Up to `count` mails, of which the last is at `position`.
    pub async fn fetch_up_to(&mut self, position: u32, count: u32, items: &str) -> Result<Page, Failure> {
        if position == 0 || count == 0 {
            return Ok(Page { mails: BTreeMap::new(), completion: Ok(()) });
        }
        self.fetch(&format!("FETCH {}:{position} (UID {items})", position.saturating_sub(count) + 1)).await
    }

    /// A mail may come in several responses, in any order, and between news of other mails' flags.
    async fn fetch(&mut self, command: &str) -> Result<Page, Failure> {
        let mut mails = BTreeMap::<u32, Attributes>::new();
        let mut held = 0;
        let collect = |response: &Response, mut text: Option<Text>| {
            let Response::Fetch(position, attributes) = response else { return };
            let uid = attributes.iter().find_map(|attribute| match attribute {
                AttributeValue::Uid(uid) => Some(*uid),
                _ => None,
            });
            let Some(mail) = uid.map(|uid| mails.entry(uid).or_default()) else { return };
            mail.position = *position;
            for attribute in attributes {
                match attribute {
                    AttributeValue::Rfc822Size(size) => mail.size = Some(*size),
                    AttributeValue::InternalDate(date) => {
                        mail.arrived = Timestamp::strptime("%d-%b-%Y %H:%M:%S %z", date.trim()).ok();
                    }
                    AttributeValue::Flags(labels) | AttributeValue::GmailLabels(labels) => {
                        mail.labels.extend(labels.iter().map(|label| label.replace("\\\\", "\\")));
                    }
                    AttributeValue::BodySection { data: Some(quoted), .. } => {
                        text = Some(Text { bytes: quoted.to_vec(), sent: quoted.len() as u64 });
                    }
                    _ => {}
                }
            }
            if let Some(text) = text.filter(|_| held < MAX_HELD_BYTES) {
                held += text.bytes.len();
                mail.text = Some(text);
            }
        };
        let completion = self.command(command, collect).await?;
        Ok(Page { mails, completion })
    }
}

fn special_use(attribute: &NameAttribute) -> Option<&'static str> {
    Some(match attribute {
        NameAttribute::All => "\\All",
        NameAttribute::Archive => "\\Archive",
        NameAttribute::Drafts => "\\Drafts",
        NameAttribute::Flagged => "\\Flagged",
        NameAttribute::Junk => "\\Junk",
        NameAttribute::Sent => "\\Sent",
        NameAttribute::Trash => "\\Trash",
        _ => return None,
    })
}
