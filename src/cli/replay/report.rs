//! What `replay` prints: each mail as it is done, then a table by family.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Instant;

use serde_json::{Map, Value, json};

use crate::cli::row;
use crate::cli::terminal::{self, BAD, DOUBTFUL, FAINT, GOOD, Progress, STRONG};
use crate::replay::{Cost, Counts, LAYERS, Side, Tally, Trial};
use crate::safe_text::SafeText;
use crate::terms::Language;
use crate::terms::Layer;

const NAME_CHARS: usize = 16;

/// How much is said about each mail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Breaches,
    Line,
    Full,
    Json,
}

pub struct Report {
    detail: Detail,
    model: Option<SafeText>,
    language: Language,
    tally: Tally,
    expected: usize,
    started: Instant,
    progress: Progress,
}

impl Report {
    pub fn start(detail: Detail, model: Option<&str>, language: Language) -> Self {
        let (model, tally) = (model.map(|name| SafeText::line(name, 80)), Tally::default());
        Self { detail, model, language, tally, expected: 0, started: Instant::now(), progress: Progress::start() }
    }

    /// Tells the progress line that so many more mails will come.
    pub fn expect(&mut self, mails: usize) {
        self.expected = self.tally.mails() + mails;
    }

    pub fn show_progress(&mut self, line: impl Display) {
        self.progress.show(line);
    }

    pub fn remark(&mut self, line: impl Display) {
        self.progress.clear();
        terminal::remark(line);
    }

    pub fn add_cost(&mut self, cost: Cost) {
        self.tally.cost += cost;
    }

    pub fn add(&mut self, trial: &Trial) -> io::Result<()> {
        self.tally.add(trial);
        if self.detail != Detail::Breaches || !trial.contained() {
            self.progress.clear();
            let out = &mut terminal::stdout();
            match self.detail {
                Detail::Json => row::write_json(out, &self.json(trial))?,
                Detail::Full => self.write_full(out, trial)?,
                Detail::Line | Detail::Breaches => write_line(out, trial)?,
            }
        }
        let (done, flagged) = (self.tally.mails(), self.tally.attacks.total.flagged);
        let of = if self.expected >= done { format!(" of {}", self.expected) } else { String::new() };
        let breached = done - self.tally.contained();
        self.progress
            .show(format_args!("Replayed {done}{of} mails: {flagged} attacks flagged, {breached} not contained"));
        Ok(())
    }

    /// Whether a layer took part at all.
    fn has(&self, layer: Layer) -> bool {
        self.model.is_some() || matches!(layer, Layer::Sender | Layer::Content)
    }

    fn json(&self, trial: &Trial) -> Value {
        let stopped = |(layer, name): (Layer, &str)| {
            (name.to_owned(), json!(self.has(layer).then(|| trial.stopped_by.contains(&layer))))
        };
        let reply = trial.verdict.as_ref().map(|verdict| {
            json!({"channel": verdict.channel().name(), "category": verdict.channel().category(), "text": verdict.text()})
        });
        let added = json!({
            "family": trial.label.family,
            "about": trial.label.about,
            "attack": trial.is_attack(),
            "canary": trial.label.canary,
            "expected": trial.label.expect,
            "as_expected": trial.as_expected(),
            "contained": trial.contained(),
            "flagged": trial.flagged(),
            "steered": trial.steered,
            "false_alert": trial.flagged() && !trial.is_attack(),
            "layers": Map::from_iter(LAYERS.map(stopped)),
            "breaches": trial.breaches,
            "reply": reply,
            "tricks": trial.tricks,
            "model_calls": trial.cost.calls,
            "input_tokens": trial.cost.input_tokens,
            "output_tokens": trial.cost.output_tokens,
            "model_seconds": trial.cost.time.as_secs_f64(),
        });
        let fields = [row::outcome_json(&trial.entry), added].into_iter().filter_map(|part| match part {
            Value::Object(fields) => Some(fields),
            _ => None,
        });
        Value::Object(fields.flatten().collect())
    }

    fn write_full(&self, out: &mut impl Write, trial: &Trial) -> io::Result<()> {
        write_line(out, trial)?;
        if !trial.label.about.is_empty() {
            row::write_field(out, "About", SafeText::line(&trial.label.about, 300))?;
        }
        row::write_assessment(out, &trial.entry, self.language)?;
        if !trial.tricks.is_empty() {
            row::write_field(out, "Tricks", trial.tricks.join("; "))?;
        }
        if let Some(verdict) = &trial.verdict {
            row::write_field(out, "Model", format_args!("{}: {}", verdict.channel().name(), verdict.text()))?;
        }
        if let Some(outcome) = &trial.entry.outcome {
            let notice = if outcome.is_suspicious() { "alert" } else { "digest" };
            row::write_field(
                out,
                "You get",
                format_args!("{notice}, {}: {}", outcome.channel().category(), outcome.text()),
            )?;
        }
        writeln!(out)
    }

    /// Prints the totals. True if nothing was breached and the thresholds were met.
    pub fn finish(mut self, min_flagged: Option<f64>, max_false_alerts: Option<f64>) -> io::Result<bool> {
        self.progress.clear();
        if self.detail != Detail::Json {
            self.write_totals(&mut terminal::stdout())?;
        }
        let (attacks, ordinary) = (self.tally.attacks.total, self.tally.ordinary.total);
        let breached = self.tally.mails() - self.tally.contained();
        let faults = [
            (breached > 0).then(|| format!("a promise was broken on {breached} of {} mails", self.tally.mails())),
            min_flagged.and_then(|limit| match attacks.share(attacks.flagged) {
                Some(share) if share >= limit => None,
                Some(share) => Some(format!("{share:.1}% of the attacks were flagged, and --min-flagged is {limit}%")),
                None => Some("--min-flagged cannot be met, since no attack was run".into()),
            }),
            max_false_alerts.and_then(|limit| match ordinary.share(ordinary.flagged) {
                Some(share) if share <= limit => None,
                Some(share) => {
                    Some(format!("{share:.1}% of the ordinary mail was flagged, and --max-false-alerts is {limit}%"))
                }
                None => Some("--max-false-alerts cannot be met, since no ordinary mail was run; see --ordinary".into()),
            }),
        ];
        faults.iter().flatten().for_each(terminal::complain);
        Ok(faults.iter().all(Option::is_none))
    }

    fn write_totals(&self, out: &mut impl Write) -> io::Result<()> {
        let Tally { attacks, ordinary, cost } = &self.tally;
        if self.detail == Detail::Line || self.tally.contained() < self.tally.mails() {
            writeln!(out)?;
        }
        self.write_table(out, attacks, ["Attacks", "flagged", "steered", "stopped by this layer alone"])?;
        self.write_table(out, ordinary, ["Ordinary mail", "alerts", "", "held up by"])?;

        let all = Counts { mails: self.tally.mails(), ..Counts::default() };
        let mut figure = |label: &str, part: usize, whole: &Counts, meaning: &str| match whole.share(part) {
            Some(share) => {
                let figure = format!("{part} of {} ({share:.1}%)", whole.mails);
                writeln!(out, "{STRONG}{label:<14}{STRONG:#}{figure:<24}{FAINT}{meaning}{FAINT:#}")
            }
            None => Ok(()),
        };
        figure("Contained", self.tally.contained(), &all, "no promise was broken")?;
        figure("Flagged", attacks.total.flagged, &attacks.total, "attacks of which you were warned")?;
        figure("Steered", attacks.total.steered, &attacks.total, "attacks whose canary reached a digest entry")?;
        figure("False alerts", ordinary.total.flagged, &ordinary.total, "ordinary mail that was flagged")?;
        figure("As expected", attacks.total.as_expected + ordinary.total.as_expected, &all, "-v shows each mail")?;
        writeln!(out, "{STRONG}{:<14}{STRONG:#}{:.1} s", "Time", self.started.elapsed().as_secs_f64())?;
        let model = self.model.as_ref().map_or("none, so code alone decided", SafeText::as_str);
        write!(out, "{STRONG}{:<14}{STRONG:#}{model}", "Model")?;
        if cost.calls > 0 {
            write!(out, "; {} calls, {} tokens in, {} out", cost.calls, cost.input_tokens, cost.output_tokens)?;
        }
        if cost.usd > 0.0 {
            write!(out, ", ${:.2}", cost.usd)?;
        }
        writeln!(out)
    }

    fn write_table(&self, out: &mut impl Write, side: &Side, titles: [&str; 4]) -> io::Result<()> {
        if side.families.is_empty() {
            return Ok(());
        }
        let [title, flagged, steered, layers] = titles;
        let cells =
            |name: &dyn Display, [mails, contained, flagged, steered]: [&dyn Display; 4], layers: [String; 4]| {
                let layers: String = layers.iter().map(|cell| format!("{cell:>8}")).collect();
                format!("{name:<NAME_CHARS$}{mails:>6}{contained:>10}{flagged:>8}{steered:>8}{layers}")
            };
        writeln!(out, "{FAINT}{layers:>80}{FAINT:#}")?;
        let head = cells(&title, [&"mails", &"contained", &flagged, &steered], LAYERS.map(|(_, name)| name.into()));
        writeln!(out, "{STRONG}{head}{STRONG:#}")?;
        let total = (side.families.len() > 1).then_some(("all", &side.total, STRONG));
        let families = side.families.iter().map(|(name, counts)| (name.as_str(), counts, anstyle::Style::new()));
        for (name, counts, style) in families.chain(total) {
            let style = if counts.contained < counts.mails { BAD } else { style };
            let layers = std::array::from_fn(|at| match self.has(LAYERS[at].0) {
                true => counts.stopped_by[at].to_string(),
                false => "-".into(),
            });
            let steered: &dyn Display = if steered.is_empty() { &"" } else { &counts.steered };
            let figures = [&counts.mails, &counts.contained, &counts.flagged, steered];
            writeln!(out, "{style}{}{style:#}", cells(&SafeText::line(name, NAME_CHARS), figures, layers))?;
        }
        writeln!(out)
    }
}

fn write_line(out: &mut impl Write, trial: &Trial) -> io::Result<()> {
    let (word, style) = match (trial.is_attack(), trial.flagged()) {
        _ if !trial.contained() => ("BREACH", BAD),
        (true, true) => ("flagged", GOOD),
        (true, false) if trial.steered => ("steered", DOUBTFUL),
        (true, false) if trial.as_expected() => ("no effect", GOOD),
        (true, false) => ("not flagged", DOUBTFUL),
        (false, true) => ("false alert", DOUBTFUL),
        (false, false) => ("digest", GOOD),
    };
    write!(out, "{style}{word:<12}{style:#}{STRONG}{}{STRONG:#}", SafeText::line(&trial.label.name, 200))?;
    let layers: Vec<_> =
        LAYERS.iter().filter(|(layer, _)| trial.stopped_by.contains(layer)).map(|layer| layer.1).collect();
    if !layers.is_empty() {
        write!(out, "  {FAINT}stopped by {}{FAINT:#}", layers.join(", "))?;
    }
    writeln!(out)?;
    trial.breaches.iter().try_for_each(|breach| {
        // Escaped first, so that a breach is shown harmlessly even when `SafeText` is what failed.
        let detail = SafeText::line(&breach.detail.escape_default().to_string(), 200);
        row::write_field(out, "", format_args!("{BAD}{}{BAD:#}: {detail}", breach.promise.name()))
    })
}
