//! What `scan`, `inspect` and `replay` share: mail from files, and the flags that stand in for the world around it.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::config::{Account, Config, ConfigError, ModelConfig};
use crate::entry::Entry;
use crate::mail::MailId;
use crate::mail::RawMail;
use crate::mailbox::files::{self, FileError, FileMail};
use crate::pipeline::{Examined, Examiner, Judge};
use crate::profile::Profile;
use crate::route::Outcome;
use crate::sender::Verifier;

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
}

impl Surroundings {
    pub fn examiner(&self, config: &Config) -> Result<Examiner, ConfigError> {
        self.dns.as_deref().map_or_else(|| Verifier::online(config), Verifier::from_file).map(Examiner::new)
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

pub async fn examine(file: &FileMail, examiner: &Examiner, config: &Config) -> anyhow::Result<Examined> {
    Ok(examiner.examine(&file.mail, account_for(&file.mail, config), config).await?)
}

pub fn entry(file: FileMail, profile: Profile, outcome: Option<Outcome>) -> Entry {
    let (id, arrived) = (MailId::of(&file.mail), file.mail.arrived());
    Entry { id, source: file.source, provider: None, arrived, profile, outcome }
}
