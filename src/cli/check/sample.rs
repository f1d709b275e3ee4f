//! Shows what code makes of recent real mail, before the owner relies on it. Stores and sends nothing.

use std::collections::HashSet;
use std::io::Write;

use crate::cli::terminal::{BAD, DOUBTFUL, FAINT, Progress, STRONG};
use crate::config::{Account, Config};
use crate::mail::MailId;
use crate::mailbox::Survey;
use crate::pipeline::{Examiner, Memory};
use crate::sender::{Standing, Verifier};
use crate::state_dir::StateDir;

pub async fn show(account: &Account, count: u16, config: &Config, out: &mut impl Write) -> anyhow::Result<()> {
    let examiner = Examiner::new(Verifier::online(config)?);
    let mut survey = Survey::of(account, &config.state_dir()?, config.limits.mail_bytes()).await?;
    let key =
        StateDir::existing(config.state_dir()?)?.map(|state| state.key().map(crate::notice::Key::new)).transpose()?;
    let (mut seen, mut progress) = (HashSet::new(), Progress::start());
    let (mut alerts, mut authenticated) = (0, 0);
    writeln!(out, "\n{STRONG}Recent mail of {}{STRONG:#}", account.address)?;
    for place in survey.newest(count).await? {
        progress.show("Fetching");
        let Some(mail) = survey.mail(&place).await? else { continue };
        let examined = examiner.examine(&mail, Some(account), config).await?;
        let profile = examined.screen(&Memory::default(), config);
        let is_own_notice = key.as_ref().is_some_and(|key| key.recognises(&examined.content));
        if is_own_notice || !seen.insert(MailId::of(&mail).as_str().to_owned()) {
            continue;
        }
        let standing = profile.sender().standing();
        progress.clear();
        let colour = if standing == Standing::Failed { BAD } else { anstyle::Style::new() };
        writeln!(out, "{colour}{:<10}{colour:#}  {}  {}", standing.name(), profile.address(), profile.subject())?;
        for finding in profile.findings() {
            let (label, colour) = if finding.is_alert() { ("would alert", BAD) } else { ("note", DOUBTFUL) };
            let (name, why) = (finding.kind().name(), finding.explain(config.owner.language));
            writeln!(out, "{:12}{colour}{label}{colour:#} {FAINT}{name}:{FAINT:#} {why}", "")?;
        }
        alerts += usize::from(profile.findings().iter().any(|finding| finding.is_alert()));
        authenticated += usize::from(standing.is_authenticated());
    }
    progress.clear();
    survey.close().await;
    writeln!(out, "Mails: {}. Authenticated: {authenticated}. Alerts by code alone: {alerts}.", seen.len())?;
    if seen.len() >= 5 && authenticated * 2 < seen.len() {
        writeln!(out, "Most mail is usually authenticated. Check the account's `provider`, `mx` and `forwarders`.")?;
    }
    Ok(())
}
