//! `mailmoat scan`: the whole pipeline on files.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use jiff::ZonedDateTime;
use tokio::sync::Semaphore;

use super::input::{self, IN_FLIGHT, Surroundings};
use super::row;
use super::terminal::{self, Progress};
use crate::config::Config;
use crate::mailbox::files::FileError;
use crate::model::Model;
use crate::notice::Digest;
use crate::pipeline::{Assessment, Judge, Memory};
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
    let scan_one = async |file: Result<_, FileError>| {
        let file = file?;
        let assessment = judge.assess(&input::examine(&file, &examiner, &config).await?, &Memory::default(), &config);
        let outcome = outcome(&assessment, &judge, &seats).await;
        anyhow::Ok(input::entry(file, assessment.profile().clone(), outcome))
    };
    let mails = args.surroundings.mails(&args.paths, &config);
    let mut results = stream::iter(mails).map(&scan_one).buffered(IN_FLIGHT + concurrency);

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
        let digest = Digest { entries: &entries, waiting: &waiting, waiting_count: waiting.len(), ..Digest::default() };
        terminal::print_digest(&digest.to_text(config.owner.language, &ZonedDateTime::now())?)?;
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
