//! `mailmoat inspect`: everything that happens to a mail before the model.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use futures_util::{StreamExt, stream};
use serde_json::json;

use super::input::{self, IN_FLIGHT, Input, Surroundings};
use super::row;
use super::terminal::{self, STRONG};
use crate::config::Config;
use crate::content::Content;
use crate::entry::Entry;
use crate::history::Origin;
use crate::mailbox::files::FileError;
use crate::model::Letter;
use crate::safe_text::SafeText;
use crate::terms::Language;

/// A terminal is no place for more; `--json` has it all.
const BLOCK_CHARS: usize = 200_000;

#[derive(clap::Args)]
pub struct Args {
    /// .eml files, folders, Maildirs, mbox files, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    surroundings: Surroundings,
    /// Print one line of JSON for each mail
    #[arg(long)]
    json: bool,
}

struct Inspection {
    entry: Entry,
    content: Content,
    letter: Letter,
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<ExitCode> {
    let examiner = args.surroundings.examiner(&config)?;
    let store = args.surroundings.remembered(&examiner, &config).await?;
    let inspect_one = |input: anyhow::Result<Input>| {
        let input = input?;
        let memory = store.recall(&input.id, &input.mail, input.file.mail.arrived(), &config)?;
        let mut profile = input.mail.screen(&memory, &config);
        store.learn(&input.id, &memory, profile.findings(), Origin::Received)?;
        let letter = input.mail.letter(&mut profile, &memory, &config);
        anyhow::Ok(Inspection { entry: input.entry(profile), letter, content: input.mail.content })
    };
    let mails = stream::iter(args.surroundings.mails(&args.paths, &config));
    let mut results = mails.map(|file| input::examine(file, &examiner, &config)).buffered(IN_FLIGHT).map(inspect_one);

    let (mut out, mut complete) = (terminal::buffered_stdout(), true);
    while let Some(result) = results.next().await {
        match result {
            Ok(inspection) if args.json => inspection.write_json(&mut out, config.owner.language)?,
            Ok(inspection) => inspection.write_text(&mut out, config.owner.language)?,
            Err(error) => {
                terminal::complain(error.downcast::<FileError>()?);
                complete = false;
            }
        }
        out.flush()?;
    }
    Ok(super::exit_code(complete))
}

impl Inspection {
    fn write_json(&self, out: &mut impl Write, language: Language) -> io::Result<()> {
        let (system, prompt) = self.letter.preview(language);
        let mut row = row::identity_json(&self.entry);
        row["explanation"] = json!(self.entry.profile.sender().explanation());
        row["attachments"] = json!(self.content.attachments());
        row["text"] = json!(self.content.text());
        row["hidden"] = json!(self.content.hidden());
        row["system"] = json!(system);
        row["prompt"] = json!(prompt);
        row::write_json(out, &row)
    }

    fn write_text(&self, out: &mut impl Write, language: Language) -> io::Result<()> {
        writeln!(out, "{STRONG}{}{STRONG:#}", SafeText::line(&self.entry.source, 300))?;
        row::write_assessment(out, &self.entry, language)?;
        let block = |text: &str| SafeText::lines(text, BLOCK_CHARS);
        row::write_block(out, "Visible text", &block(self.content.text()))?;
        row::write_block(out, "Hidden text, which no model gets", &block(self.content.hidden()))?;
        let title = if self.entry.profile.needs_model() {
            "Prompt (defanged here; --json has it exactly)"
        } else {
            "Prompt (not sent, as code decides this mail alone)"
        };
        row::write_block(out, title, &block(&self.letter.preview(language).1))?;
        writeln!(out)
    }
}
