//! The alerts about content that a known sender turns into a warning. None is for injection or forgery.

use super::suspect::Suspect;
use super::{Finding, FindingKind};
use crate::terms::Level;
use crate::terms::lookalike::words;
use crate::terms::services::has;

/// Source text that people pass around, unlike a compiled program or an installer.
const SCRIPTS: &str = "sh bash zsh fish py pl rb js ps1";

pub fn weigh(finding: Finding, mail: &Suspect) -> Finding {
    let is_lowered = mail.is_known()
        && match finding.kind() {
            FindingKind::ExecutableAttachment => {
                is_personal(mail) && mail.content.programs().iter().all(|name| is_script(name))
            }
            FindingKind::CredentialRequest => is_personal(mail) && is_from_a_relative(mail),
            _ => false,
        };
    if is_lowered { finding.at_level(Level::Warning) } else { finding }
}

fn is_personal(mail: &Suspect) -> bool {
    !mail.content.heading().bulk && mail.history.is_none_or(|history| history.reply_to.is_empty())
}

/// `invoice.pdf.js` poses as something else.
fn is_script(name: &str) -> bool {
    name.to_lowercase().split_once('.').is_some_and(|(_, ending)| has(SCRIPTS, ending))
}

fn is_from_a_relative(mail: &Suspect) -> bool {
    let name = words(&format!("{} {}", mail.content.heading().name, mail.sender.address()));
    mail.names_a_relative(&name) || mail.greets_a_relative()
}
