//! A look around one account, for `check` and `init`. It needs no cursor and leaves none.

use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;

use super::access::{Connector, FolderAccess, missing};
use super::commands::Listed;
use super::cursor::Cursor;
use super::download::Download;
use super::{Failure, RawMail};
use crate::config::{Account, Folder};

pub struct Survey {
    access: FolderAccess,
    folders: Vec<Folder>,
    pub server: String,
    pub has_idle: bool,
    /// Each folder's name on the server, and how many mails it holds.
    pub watched: Vec<(String, u32)>,
    /// The other folders that can receive mail.
    pub unwatched: Vec<String>,
}

/// Where to find one mail.
pub struct Place {
    folder: Folder,
    uid: u32,
}

impl Survey {
    /// Logs in once, and opens every watched folder.
    pub async fn of(account: &Account, state_dir: &Path, max_mail_bytes: u64) -> Result<Self, Failure> {
        let connector = Rc::new(Connector::new(account, state_dir, max_mail_bytes));
        let mut access = FolderAccess::new(connector, Folder { name: "INBOX".into(), required: true });
        let session = access.session().await?;
        let listed = session.list().await?;
        let (mut folders, mut watched, mut sees_everything) = (Vec::new(), Vec::new(), false);
        for folder in account.folders() {
            match Listed::find(&listed, &folder.name) {
                Some(found) => {
                    session.examine(found).await?;
                    watched.push((found.name(), session.folder.count));
                    sees_everything |= found.special_use == Some("\\All");
                    folders.push(folder);
                }
                None if folder.required => return Err(missing(&folder, &listed)),
                None => {}
            }
        }
        let can_hold_unseen_mail = |folder: &&Listed| match folder.special_use {
            Some("\\Sent" | "\\Drafts" | "\\Trash" | "\\Flagged") => false,
            Some("\\Junk") => true,
            _ => !sees_everything,
        };
        let names = listed.iter().filter(can_hold_unseen_mail).map(Listed::name);
        let unwatched = names.filter(|name| watched.iter().all(|(watched, _)| watched != name)).collect();
        let (server, has_idle) = (session.server(), session.can("IDLE"));
        Ok(Self { access, folders, server, has_idle, watched, unwatched })
    }

    /// The last `count` mails to arrive in the watched folders, newest first.
    pub async fn newest(&mut self, count: u16) -> Result<Vec<Place>, Failure> {
        let mut places = Vec::<(Option<Timestamp>, Place)>::new();
        for folder in &self.folders {
            self.access.turn_to(folder);
            let session = self.access.session().await?;
            let page = session.fetch_up_to(session.folder.count, count.into(), "INTERNALDATE").await?;
            page.completion.map_err(|said| session.turned_away(&said))?;
            let place = |uid| Place { folder: folder.clone(), uid };
            places.extend(page.mails.into_iter().map(|(uid, mail)| (mail.arrived, place(uid))));
        }
        places.sort_by_key(|(arrived, _)| *arrived);
        Ok(places.into_iter().rev().take(count.into()).map(|(_, place)| place).collect())
    }

    /// `None` for a mail that the daemon would leave out, or that the server does not hand over.
    pub async fn mail(&mut self, place: &Place) -> Result<Option<RawMail>, Failure> {
        if self.access.folder != place.folder {
            self.access.turn_to(&place.folder);
        }
        let takes_all = Cursor { backlog: None, ..Cursor::first(0, 0, 0) };
        Ok(match self.access.download(&[place.uid], &takes_all).await?.pop() {
            Some(Download::Mail(mail)) => Some(mail),
            _ => None,
        })
    }

    pub async fn close(self) {
        self.access.close().await;
    }
}
