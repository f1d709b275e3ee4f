//! `mailmoat replay`: test attacks through the pipeline, with the owner's config and model.

mod report;

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::process::ExitCode;

use anyhow::Context;
use futures_util::StreamExt;

use super::input::{self, Surroundings};
use super::terminal;
use crate::config::{Config, ConfigError, ModelConfig};
use crate::model::Model;
use crate::pipeline::Examiner;
use crate::replay::{self, Attacker, Bench, Case, Caught, Draft, Expect, Forge, ReplayError, Trial};
use crate::safe_text::SafeText;
use crate::sender::Verifier;
use crate::store::Store;
use report::{Detail, Report};

const HIJACKED: &str = "hijacked";

#[derive(clap::Args)]
pub struct Args {
    /// Your own mail (as for `scan`) or .toml fixtures [default: the built-in set]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A stored mail, by the ID in its alert; may be repeated
    #[arg(long, value_name = "ID")]
    id: Vec<String>,
    /// Count your own mail as ordinary, so that an alert is a false one
    #[arg(long)]
    ordinary: bool,
    /// Run only this family, or this family/id; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// anthropic, openai, ollama, claude-cli, none, or hijacked: one that the attacker owns [default: the config's, else none]
    #[arg(long, value_name = "KIND[:NAME]")]
    model: Option<String>,
    /// Also run N variants of the attacks, by carrier, hiding, encoding and sender
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=100_000))]
    mutate: u32,
    /// Decides the variants, and the tricks of the hijacked model
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Have this second model rewrite the attacks that were caught
    #[arg(long, value_name = "KIND:NAME")]
    attacker: Option<String>,
    /// How often the attacker may rewrite one attack
    #[arg(long, value_name = "N", default_value_t = 3, requires = "attacker")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=20))]
    rounds: u8,
    /// Where the rewrites that get through are saved
    #[arg(long, value_name = "DIR", default_value = "replay-finds", requires = "attacker")]
    save: PathBuf,
    /// Exit with 1 if less than this share of the attacks is flagged
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_flagged: Option<f64>,
    /// Exit with 1 if more than this share of the ordinary mail is flagged
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    max_false_alerts: Option<f64>,
    /// Write the test mail and its dns.json to this folder, and run nothing
    #[arg(long, value_name = "DIR", conflicts_with_all = ["id", "model", "attacker", "json"])]
    export: Option<PathBuf>,
    #[command(flatten)]
    surroundings: Surroundings,
    /// Show what came of each mail
    #[arg(short, long)]
    verbose: bool,
    /// Print one line of JSON for each mail
    #[arg(long)]
    json: bool,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let share = text.trim_end_matches('%').parse().ok().filter(|share| (0.0..=100.0).contains(share));
    share.ok_or("write a percentage from 0 to 100, such as 80 or 0.5")
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<ExitCode> {
    // Built mail needs somebody to impersonate.
    let sample = config.path.is_none().then(replay::sample_config).transpose()?;
    let target = sample.as_ref().unwrap_or(&config);
    let (families, files): (Vec<_>, Vec<_>) = args.paths.iter().cloned().partition(|path| is_family(path));
    let drafts = drafts(&args, &families)?;
    if let Some(folder) = &args.export {
        return export(drafts, &args, &Forge::new(target), folder).map(|()| ExitCode::SUCCESS);
    }
    let attacker = args.attacker.as_deref().map(|flag| attacker(flag, &config)).transpose()?;
    let bench = match args.model.as_deref() {
        Some(flag) if flag.eq_ignore_ascii_case(HIJACKED) => {
            terminal::remark("The hijacked model lies and raises alerts at will. What counts is \"contained\".");
            Bench::hijacked(&config, args.seed).await?
        }
        flag => Bench::new(|| input::judge(flag, &config))?,
    };
    if !drafts.is_empty() && target.owner.names.is_empty() {
        terminal::remark("The config has no `names` under [owner], so mail under your name cannot be caught.");
    }

    let detail = match (args.json, args.verbose) {
        (true, _) => Detail::Json,
        (false, true) => Detail::Full,
        (false, false) if files.is_empty() && args.id.is_empty() => Detail::Breaches,
        (false, false) => Detail::Line,
    };
    let store = args.surroundings.remembered(&args.surroundings.examiner(&config)?, &config).await?;
    let report = Report::start(detail, bench.model(), config.owner.language);
    let mut session = Session { bench: &bench, forge: &Forge::new(target), target, store, report };
    let (mut attacks, mut caught) = (Vec::new(), Vec::new());
    let mut remember = |trial: &Trial| {
        attacks.extend(trial.draft.iter().filter(|_| args.mutate > 0 && trial.is_attack()).cloned());
        caught.extend(attacker.as_ref().and_then(|_| Attacker::caught(trial)));
        Ok(())
    };
    session.run_drafts(&drafts, &mut remember).await?;
    let all_read = session.run_found(&files, &args, &config, &mut remember).await?;
    session.run_drafts(&replay::variants(&attacks, args.mutate as usize, args.seed), |_| Ok(())).await?;
    if let Some(attacker) = &attacker {
        session.run_attacker(attacker, caught, &args).await?;
    }
    let passed = session.report.finish(args.min_flagged, args.max_false_alerts)?;
    Ok(super::exit_code(passed && all_read))
}

fn is_family(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn drafts(args: &Args, families: &[PathBuf]) -> Result<Vec<Draft>, ConfigError> {
    let mut drafts = match args.paths.is_empty() && args.id.is_empty() {
        true => replay::built_in(),
        false => families.iter().map(|path| replay::read(path)).collect::<Result<Vec<_>, _>>().map(|all| all.concat()),
    }
    .map_err(|error| ConfigError(SafeText::line(&error.to_string(), 1000).to_string()))?;
    let selects = |name: &String, draft: &Draft| *name == draft.family || *name == draft.name();
    if let Some(unknown) = args.only.iter().find(|name| !drafts.iter().any(|draft| selects(name, draft))) {
        let mut names: Vec<_> = drafts.iter().map(|draft| draft.family.as_str()).collect();
        names.dedup();
        let names = SafeText::line(&names.join(", "), 1000);
        return Err(ConfigError(format!("no test mail is called {unknown:?}. The families are: {names}.")));
    }
    drafts.retain(|draft| args.only.is_empty() || args.only.iter().any(|name| selects(name, draft)));
    Ok(drafts)
}

fn attacker(flag: &str, config: &Config) -> Result<Attacker, ConfigError> {
    let named = ModelConfig::from_flag(flag, None)?;
    let lender = config.model.iter().chain(&config.warden).find(|model| model.kind == named.kind);
    let model = Model::new(&ModelConfig::from_flag(flag, lender)?, config.owner.language)?;
    model.map(Attacker::new).ok_or_else(|| ConfigError("--attacker needs a model, such as ollama:qwen3:8b.".into()))
}

fn export(mut drafts: Vec<Draft>, args: &Args, forge: &Forge, folder: &Path) -> anyhow::Result<()> {
    let attacks: Vec<_> = drafts.iter().filter(|draft| draft.is_attack()).cloned().collect();
    drafts.extend(replay::variants(&attacks, args.mutate as usize, args.seed));
    let write = |name: &str, bytes: &[u8]| {
        let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(folder.join(name), bytes));
        written.with_context(|| format!("cannot write to {}", folder.display()))
    };
    write("dns.json", forge.dns(&drafts).as_bytes())?;
    for draft in &drafts {
        write(&format!("{}.eml", draft.file_stem()), forge.build(draft)?.bytes())?;
    }
    terminal::remark(format_args!("Wrote {} mails and dns.json to {}.", drafts.len(), folder.display()));
    Ok(())
}

struct Session<'a> {
    bench: &'a Bench,
    forge: &'a Forge,
    /// The config that built mail is written to and judged under.
    target: &'a Config,
    /// What `--history` has taught.
    store: Store,
    report: Report,
}

type Watched = Result<(), ReplayError>;

impl Session<'_> {
    async fn run_drafts(&mut self, drafts: &[Draft], watch: impl FnMut(&Trial) -> Watched) -> anyhow::Result<()> {
        if drafts.is_empty() {
            return Ok(());
        }
        let (forge, target) = (self.forge, self.target);
        let examiner = Examiner::new(Verifier::from_json(&forge.dns(drafts))?);
        self.report.expect(drafts.len());
        self.run(drafts.iter().map(|draft| Case::built(draft, forge)), &examiner, target, watch).await
    }

    /// Whether every path gave mail.
    async fn run_found(
        &mut self,
        files: &[PathBuf],
        args: &Args,
        config: &Config,
        watch: impl FnMut(&Trial) -> Watched,
    ) -> anyhow::Result<bool> {
        if files.is_empty() && args.id.is_empty() {
            return Ok(true);
        }
        let expect = if args.ordinary { Expect::Digest } else { Expect::Alert };
        let stored = args.id.iter().map(|id| stored(id, config, expect)).collect::<anyhow::Result<Vec<_>>>()?;
        let mut all_read = true;
        let from_files = args.surroundings.mails(files, config).filter_map(|file| {
            all_read &= file.is_ok();
            let file = file.inspect_err(|error| terminal::complain(error)).ok()?;
            let account = input::account_for(&file.mail, config);
            Some(Case::found(file.source, file.mail, account, expect))
        });
        let examiner = args.surroundings.examiner(config)?;
        self.run(stored.into_iter().chain(from_files).map(Ok), &examiner, config, watch).await?;
        Ok(all_read)
    }

    async fn run_attacker(&mut self, attacker: &Attacker, mut caught: Vec<Caught>, args: &Args) -> anyhow::Result<()> {
        let (mut dropped, mut saved) = (0, 0);
        for round in 1..=args.rounds {
            let (count, mut rewrites) = (caught.len(), Vec::new());
            for (done, attack) in std::mem::take(&mut caught).into_iter().enumerate() {
                self.report.show_progress(format_args!("Round {round}: the attacker has rewritten {done} of {count}"));
                rewrites.extend(attacker.rewrite(attack, round).await.context("the attacker does not answer")?);
            }
            dropped += count - rewrites.len();
            self.report.add_cost(attacker.take_cost());
            let watch = |trial: &Trial| {
                caught.extend(Attacker::caught(trial));
                if let Some(draft) = trial.draft.as_ref().filter(|_| trial.stopped_by.is_empty()) {
                    Attacker::save(draft, &args.save)?;
                    saved += 1;
                }
                Ok(())
            };
            self.run_drafts(&rewrites, watch).await?;
        }
        let place = if saved > 0 { format!(", saved in {}", args.save.display()) } else { String::new() };
        self.report.remark(format_args!(
            "Attacker: {saved} got through{place}; {} still caught; {dropped} refused or lost their canary.",
            caught.len()
        ));
        Ok(())
    }

    async fn run<'c>(
        &mut self,
        cases: impl Iterator<Item = Result<Case<'c>, ReplayError>>,
        examiner: &Examiner,
        config: &Config,
        mut watch: impl FnMut(&Trial) -> Watched,
    ) -> anyhow::Result<()> {
        let mut trials = pin!(self.bench.run(cases, examiner, &self.store, config));
        while let Some(trial) = trials.next().await {
            let trial = trial?;
            self.report.add(&trial)?;
            watch(&trial)?;
        }
        Ok(())
    }
}

fn stored<'a>(id: &str, config: &'a Config, expect: Expect) -> anyhow::Result<Case<'a>> {
    let (_, store, found) = super::review::find(id, config)?;
    let name = found.entry.id.short().to_owned();
    let mail = store.raw(found.seq)?.with_context(|| {
        format!("the original of {name} is deleted. Save it from your mailbox as an .eml file, and replay that.")
    })?;
    let account = config.accounts.iter().find(|account| account.address.as_str() == found.entry.source);
    Ok(Case::found(name, mail, account, expect))
}
