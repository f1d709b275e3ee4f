//! What `scan`, `inspect` and `replay` share: mail from files, and the flags that stand in for the world around it.

use std::io;
use std::path::PathBuf;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::terminal::{self, Progress};
use crate::config::{Account, Config, ConfigError, ModelConfig};
use crate::entry::Entry;
use crate::history::Origin;
use crate::mail::{MailId, RawMail};
use crate::mailbox::files::{self, FileError, FileMail};
use crate::mailbox::past_files::{self, PastFile};
use crate::pipeline::{Examined, Examiner, Judge};
use crate::profile::Profile;
use crate::sender::Verifier;
use crate::store::Store;

/// How many mails are worked on at once, so that the parser and DNS do not wait for each other.
pub const IN_FLIGHT: usize = 4;

#[derive(clap::Args)]
pub struct Surroundings {
    /// Answer DNS from this JSON file (name to TXT string or list), and ask nothing of the network
    #[arg(long, value_name = "FILE")]
    pub dns: Option<PathBuf>,
    /// The arrival time, such as 2027-01-15T09:30:00Z [default: from the mail's top Received line, else now]
    #[arg(long, value_name = "TIME")]
    pub at: Option<Timestamp>,
    /// Learn from this mail first, and store nothing; a folder named Sent is your own mail. May be repeated
    #[arg(long, value_name = "PATH")]
    pub history: Vec<PathBuf>,
}

impl Surroundings {
    pub fn examiner(&self, config: &Config) -> Result<Examiner, ConfigError> {
        self.dns.as_deref().map_or_else(|| Verifier::online(config), Verifier::from_file).map(Examiner::new)
    }

    /// A store in memory that has learned from `--history`.
    pub async fn remembered(&self, examiner: &Examiner, config: &Config) -> anyhow::Result<Store> {
        let store = Store::in_memory()?;
        if let Some(missing) = self.history.iter().find(|path| !path.exists()) {
            anyhow::bail!(ConfigError(format!(
                "{} does not exist. Check the path after --history.",
                missing.display()
            )));
        }
        if self.history.is_empty() {
            return Ok(store);
        }
        let examine = async |file: io::Result<PastFile>| {
            let file = file?;
            anyhow::Ok((examiner.examine(&file.mail, account_for(&file.mail, config), config).await?, file))
        };
        let files = past_files::read(&self.history, config.limits.mail_bytes(), terminal::complain)?;
        let (mut results, mut progress) =
            (stream::iter(files).map(&examine).buffered(IN_FLIGHT).enumerate(), Progress::start());
        while let Some((earlier, result)) = results.next().await {
            let (examined, PastFile { mail, is_sent, is_junk }) = result?;
            let origin = if is_sent {
                Origin::Sent
            } else if is_junk {
                Origin::Junk
            } else {
                Origin::Received
            };
            store.learn_old(&mail, &examined, origin, config)?;
            progress.show(format_args!("Learned from {} mails", earlier + 1));
        }
        Ok(store)
    }

    pub fn mails(&self, paths: &[PathBuf], config: &Config) -> impl Iterator<Item = Result<FileMail, FileError>> {
        files::read(paths, self.at, config.limits.mail_bytes())
    }
}

/// The model that `--model` names, else the config's, else none.
pub fn judge(flag: Option<&str>, config: &Config) -> Result<Judge, ConfigError> {
    let named = flag.map(|flag| ModelConfig::from_flag(flag, config.model.as_ref())).transpose()?;
    Judge::new(named.as_ref().or(config.model.as_ref()), config)
}

/// The account that the headers name first, which is where the mail was delivered; else the first account.
pub fn account_for<'a>(mail: &RawMail, config: &'a Config) -> Option<&'a Account> {
    if config.accounts.len() < 2 {
        return config.accounts.first();
    }
    let headers =
        mail.bytes().get(..memchr::memmem::find(mail.bytes(), b"\r\n\r\n").unwrap_or(0))?.to_ascii_lowercase();
    let position = |account: &&Account| memchr::memmem::find(&headers, account.address.as_str().as_bytes());
    config.accounts.iter().min_by_key(|account| position(account).unwrap_or(usize::MAX))
}

/// A mail from a file, ready to be screened.
pub struct Input {
    pub id: MailId,
    pub file: FileMail,
    pub mail: Examined,
}

pub async fn examine(file: Result<FileMail, FileError>, examiner: &Examiner, config: &Config) -> anyhow::Result<Input> {
    let file = file?;
    let mail = examiner.examine(&file.mail, account_for(&file.mail, config), config).await?;
    Ok(Input { id: MailId::of(&file.mail), file, mail })
}

impl Input {
    pub fn entry(&self, profile: Profile) -> Entry {
        let (id, source, arrived) = (self.id.clone(), self.file.source.clone(), self.file.mail.arrived());
        Entry { id, source, provider: None, arrived, profile, outcome: None }
    }
}
