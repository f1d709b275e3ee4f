//! A look around one account, for `check` and `init`, over the connections that the daemon would use.
//! It needs no cursor and leaves none.

use std::path::Path;

use jiff::Timestamp;

use super::access::FolderAccess;
use super::connections::Connections;
use super::cursor::Cursor;
use super::download::Download;
use super::folders::{ARCHIVE, Listed, SENT};
use super::{Failure, RawMail};
use crate::config::Account;

#[derive(Default)]
pub struct Survey {
    folders: Vec<FolderAccess>,
    pub server: String,
    pub has_idle: bool,
    /// Whether the server turned a further connection down.
    pub limits_connections: bool,
    /// Each folder's name on the server, and how many mails it holds.
    pub watched: Vec<(String, u32)>,
    /// How many of them share a connection.
    pub polled: usize,
    /// The other folders that can receive mail.
    pub unwatched: Vec<String>,
    pub sent: Vec<String>,
    pub archives: Vec<String>,
}

/// Where to find one mail.
pub struct Place {
    folder: usize,
    uid: u32,
}

impl Survey {
    /// Opens every watched folder.
    pub async fn of(account: &Account, state_dir: &Path, max_mail_bytes: u64) -> Result<Self, Failure> {
        let connections = Connections::new(account, state_dir, max_mail_bytes);
        let (mut survey, mut listed) = (Self::default(), Vec::new());
        for mut access in FolderAccess::all(account, &connections) {
            if listed.is_empty() {
                let session = access.connect().await?;
                (survey.server, survey.has_idle) = (session.server(), session.can("IDLE"));
                listed = session.list().await?;
            }
            if access.open().await? {
                let name = access.listed.as_ref().map_or_default(Listed::name);
                survey.limits_connections |= connections.slot_for(access.slot) != access.slot;
                survey.polled += usize::from(!access.may_idle());
                survey.watched.push((name, access.session().await?.folder.count));
            }
            access.end_turn();
            survey.folders.extend(access.listed.is_some().then_some(access));
        }
        let names = |purpose| Listed::having(&listed, purpose).map(|(folder, _)| folder.name()).collect::<Vec<_>>();
        (survey.sent, survey.archives) = (names(SENT), names(ARCHIVE));
        let sees_everything = survey.folders.iter().any(FolderAccess::shows_everything);
        let can_hold_unseen_mail = |folder: &&Listed| match folder.special_use {
            Some("\\Drafts" | "\\Trash" | "\\Flagged") => false,
            Some("\\Junk") => true,
            _ => !sees_everything && !survey.sent.contains(&folder.name()),
        };
        let names = listed.iter().filter(can_hold_unseen_mail).map(Listed::name);
        survey.unwatched = names.filter(|name| survey.watched.iter().all(|(watched, _)| watched != name)).collect();
        Ok(survey)
    }

    /// The last `count` mails to arrive in the watched folders, newest first.
    pub async fn newest(&mut self, count: u16) -> Result<Vec<Place>, Failure> {
        let mut places = Vec::<(Option<Timestamp>, Place)>::new();
        for (folder, access) in self.folders.iter_mut().enumerate() {
            let session = access.session().await?;
            let page = session.fetch_up_to(session.folder.count, count.into(), "INTERNALDATE").await?;
            places.extend(page.whole(session)?.into_iter().map(|(uid, mail)| (mail.arrived, Place { folder, uid })));
            access.end_turn();
        }
        places.sort_by_key(|(arrived, _)| *arrived);
        Ok(places.into_iter().rev().take(count.into()).map(|(_, place)| place).collect())
    }

    /// `None` for a mail that the daemon would leave out, or that the server does not hand over.
    pub async fn mail(&mut self, place: &Place) -> Result<Option<RawMail>, Failure> {
        let Some(access) = self.folders.get_mut(place.folder) else { return Ok(None) };
        let takes_all = Cursor { backlog: None, ..Cursor::first(0, 0, 0) };
        let downloads = access.download(&[place.uid], &takes_all).await;
        access.end_turn();
        Ok(if let Some(Download::Mail(mail)) = downloads?.pop() { Some(mail) } else { None })
    }

    pub async fn close(self) {
        for access in self.folders {
            access.close().await;
        }
    }
}
