//! `mailmoat scan`: the whole pipeline on files.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use jiff::ZonedDateTime;
use tokio::sync::Semaphore;

use super::input::{self, IN_FLIGHT, Input, Surroundings};
use super::row;
use super::terminal::{self, Progress};
use crate::config::Config;
use crate::entry::Entry;
use crate::history::{Fate, Origin};
use crate::items::Agenda;
use crate::mailbox::files::FileError;
use crate::model::Model;
use crate::notice::Digest;
use crate::pipeline::{Assessment, Judge};
use crate::route::Outcome;

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// .eml files, folders, Maildirs, mbox files, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// anthropic, openai, ollama, claude-cli or none [default: the config's model, else none]
    #[arg(long, value_name = "KIND[:NAME]")]
    model: Option<String>,
    #[command(flatten)]
    surroundings: Surroundings,
    /// Print one line of JSON for each mail
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<ExitCode> {
    let examiner = args.surroundings.examiner(&config)?;
    let judge = input::judge(args.model.as_deref(), &config)?;
    let concurrency = judge.model.as_ref().map_or(1, Model::concurrency);
    let seats = Semaphore::new(concurrency);
    let store = args.surroundings.remembered(&examiner, &config).await?;
    // One after another, since each mail teaches the next.
    let assess = |input: anyhow::Result<Input>| {
        let input = input?;
        let memory = store.recall(&input.id, &input.mail, input.file.mail.arrived(), &config)?;
        let assessment = judge.assess(&input.mail, &memory, &config);
        store.learn(&input.id, &memory, assessment.profile().findings(), Origin::Received)?;
        anyhow::Ok((input.entry(assessment.profile().clone()), assessment))
    };
    let conclude = async |assessed: anyhow::Result<(Entry, Assessment)>| {
        let (entry, assessment) = assessed?;
        let entry = Entry { outcome: outcome(&assessment, &judge, &seats).await, ..entry };
        if entry.is_suspicious() {
            store.set_fate(&entry.id, Fate::Withheld)?;
        }
        anyhow::Ok(entry)
    };
    let mails = stream::iter(args.surroundings.mails(&args.paths, &config));
    let examined = mails.map(|file| input::examine(file, &examiner, &config)).buffered(IN_FLIGHT);
    let mut results = examined.map(assess).map(&conclude).buffered(concurrency + 1);

    let (mut out, mut progress) = (terminal::stdout(), Progress::start());
    let (mut entries, mut waiting, mut count, mut complete) = (Vec::new(), Vec::new(), 0, true);
    while let Some(result) = results.next().await {
        complete &= result.as_ref().is_ok_and(|entry| entry.outcome.is_some());
        match result {
            Ok(entry) if args.json => {
                progress.clear();
                row::write_json(&mut out, &row::outcome_json(&entry))?;
            }
            Ok(entry) if entry.outcome.is_some() => entries.push(entry),
            Ok(entry) => waiting.push(entry),
            Err(error) => {
                progress.clear();
                terminal::complain(error.downcast::<FileError>()?);
            }
        }
        count += 1;
        progress.show(format_args!("Scanned {count} mails"));
    }
    progress.clear();
    if !entries.is_empty() || !waiting.is_empty() {
        let now = ZonedDateTime::now();
        let agenda = Agenda::of_entries(&entries, &now);
        let digest = Digest {
            entries: &entries,
            agenda: Some(&agenda),
            waiting: &waiting,
            names_sources: true,
            ..Digest::default()
        };
        terminal::print_digest(&digest.to_text(config.owner.language, &now)?)?;
    }
    Ok(super::exit_code(complete))
}

/// `None` if the model is down. Then the rest of the mail is left unchecked too.
async fn outcome(assessment: &Assessment, judge: &Judge, seats: &Semaphore) -> Option<Outcome> {
    let case = match assessment {
        Assessment::Decided(judged) => return Some(judged.outcome.clone()),
        Assessment::ForModel(case) => case,
    };
    let _seat = seats.acquire().await.ok()?;
    let result = judge.judge_patiently(case, PATIENCE).await;
    judge.take_calls();
    let stop = |outage: &_| {
        seats.close();
        terminal::complain(outage);
    };
    result.inspect_err(stop).ok().map(|judged| judged.outcome)
}
