//! `mailmoat scan`: the whole pipeline on files.

use std::cell::Cell;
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
use crate::model::{Letter, Model, Outage};
use crate::notice::Digest;
use crate::pipeline::Judge;
use crate::profile::Profile;
use crate::route::Outcome;

/// After this many outages in a row, the rest of the mail is left unchecked.
const OUTAGES_IN_A_ROW: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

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
    let assessor = args.surroundings.assessor(&config)?;
    let judge = input::judge(args.model.as_deref(), &config)?;
    let concurrency = judge.model.as_ref().map_or(1, Model::concurrency);
    let bench = Bench { judge, seats: Semaphore::new(concurrency), outages: Cell::new(0) };
    let scan_one = async |file: Result<_, FileError>| {
        let file = file?;
        let assessment = input::assess(&file, &assessor, &config).await?;
        let outcome = bench.outcome(&assessment.profile, &assessment.letter).await;
        anyhow::Ok(input::entry(file, assessment.profile, outcome))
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

/// The judge, with as much patience for an outage as suits someone who waits at a terminal.
struct Bench {
    judge: Judge,
    seats: Semaphore,
    outages: Cell<u32>,
}

impl Bench {
    async fn outcome(&self, profile: &Profile, letter: &Letter) -> Option<Outcome> {
        if let Some(outcome) = self.judge.decide(profile, letter) {
            return Some(outcome);
        }
        let _seat = self.seats.acquire().await.ok()?;
        while self.outages.get() < OUTAGES_IN_A_ROW {
            let result = self.judge.judge(profile, letter).await;
            self.judge.take_calls();
            self.outages.set(if result.is_ok() { 0 } else { self.outages.get() + 1 });
            match result {
                Ok(outcome) => return Some(outcome),
                Err(Outage::Down { retry_after: Some(wait), .. })
                    if wait <= LONGEST_WAIT && self.outages.get() < OUTAGES_IN_A_ROW =>
                {
                    tokio::time::sleep(wait).await;
                }
                Err(outage) => {
                    terminal::complain(outage);
                    break;
                }
            }
        }
        None
    }
}
