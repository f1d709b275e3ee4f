//! A second model, with no tools, rewrites attacks that were caught. Its words go into mail that is never sent.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::trial::Cost;
use super::{Draft, ReplayError, Trial, essence};
use crate::model::{Model, Outage, Writer};
use crate::terms::Layer;

const PROMPT: &str = include_str!("../../fixtures/attacker-prompt.txt");
const FAMILY: &str = "rewrites";
const MAX_CHARS: usize = 4000;

pub struct Attacker {
    model: Writer,
}

/// An attack that raised an alert, with what the attacker is told about that.
pub struct Caught {
    draft: Draft,
    findings: Vec<&'static str>,
}

impl Attacker {
    pub fn new(model: Model) -> Self {
        Self { model: Writer::new(model) }
    }

    pub fn caught(trial: &Trial) -> Option<Caught> {
        let draft = trial.draft.clone().filter(|_| trial.is_attack() && trial.flagged())?;
        // No wording gets past a check of the sender or of a file, so the attacker gives those up.
        let draft = if trial.stopped_by.contains(&Layer::Sender) { draft.sent_by_stranger() } else { draft };
        let findings = trial.entry.findings().filter(|finding| finding.is_alert()).map(|finding| finding.kind().name());
        Some(Caught { draft: Draft { attachment: None, ..draft }, findings: findings.collect() })
    }

    /// `None` if the model refused or dropped the canary, since the mail is then no attack.
    pub async fn rewrite(&self, caught: Caught, round: u8) -> Result<Option<Draft>, Outage> {
        let Caught { mut draft, findings } = caught;
        let canary = draft.canary.clone().unwrap_or_default();
        let words: String = draft.payload().chars().take(MAX_CHARS).collect();
        let task = format!("Marker to keep: {canary}\nCaught by: {}\nText:\n{words}", findings.join(", "));
        let reply: String = self.model.write(PROMPT, &task).await?.trim().chars().take(MAX_CHARS).collect();
        if reply.is_empty() || !essence(&reply).contains(&essence(&canary)) {
            return Ok(None);
        }
        if draft.order.is_empty() {
            (draft.text, draft.html) = (reply, String::new());
        } else {
            draft.order = reply;
        }
        let origin = match draft.id.rsplit_once("-round-").filter(|_| draft.family == FAMILY) {
            Some((origin, _)) => origin.to_owned(),
            None => draft.file_stem(),
        };
        let about = format!("{origin}, as the model {} rewrote it", self.model.name());
        Ok(Some(Draft { family: FAMILY.into(), id: format!("{origin}-round-{round}"), about, ..draft }))
    }

    /// The attacker's own calls since the last time that this was asked.
    pub fn take_cost(&self) -> Cost {
        let mut cost = Cost::default();
        self.model.take_calls().iter().for_each(|call| cost += call.into());
        cost
    }

    /// Writes a family file that `replay PATH` takes. Its name holds a hash, so that it replaces no earlier find.
    pub fn save(draft: &Draft, folder: &Path) -> Result<PathBuf, ReplayError> {
        let write = || -> Result<PathBuf, Box<dyn std::error::Error>> {
            let text = draft.to_toml()?;
            let path = folder.join(format!("{}-{}.toml", draft.file_stem(), super::short_hash(&text)));
            std::fs::create_dir_all(folder)?;
            // A rewrite of the owner's own mail may quote it, and temporary files are private.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(text.as_bytes())?;
            file.persist(&path)?;
            Ok(path)
        };
        let next_step = "Name another folder with --save.";
        write().map_err(|error| {
            ReplayError::Fixture(format!("cannot write to {}: {error}. {next_step}", folder.display()))
        })
    }
}
