//! `mailmoat feed`: the feed as JSON Lines, from the store or from the daemon's copy.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;

use super::{row, terminal};
use crate::config::{Config, ConfigError};
use crate::feed::Event;
use crate::state_dir::StateError;
use crate::store::{Store, StoreError};

const POLL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    /// Only events with a higher sequence number
    #[arg(long, value_name = "SEQ", default_value_t = 0)]
    after: i64,
    /// Keep printing events as they come
    #[arg(long)]
    follow: bool,
    /// Add each summary, framed. A summary is a stranger's claim, and can carry an attack
    #[arg(long)]
    text: bool,
    /// Read the daemon's copy (`[feed] file`), which needs no config and no access to the store
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// The feed is always JSON Lines
    #[arg(long, hide = true)]
    json: bool,
}

enum Source {
    /// `None` until the daemon has made the store.
    Store(Box<Config>, Option<Store>),
    Copy {
        path: PathBuf,
        inode: u64,
        offset: u64,
    },
}

pub async fn run(mut args: Args, config: impl FnOnce() -> Result<Config, ConfigError>) -> anyhow::Result<ExitCode> {
    let mut source = Source::choose(args.file.take(), config)?;
    let (mut out, mut last) = (terminal::buffered_stdout(), args.after);
    loop {
        source.read(last, args.text, &mut |event| {
            last = event.seq;
            Ok(row::write_json(&mut out, &event)?)
        })?;
        out.flush()?;
        if !args.follow {
            return Ok(ExitCode::SUCCESS);
        }
        tokio::time::sleep(POLL).await;
    }
}

type Visit<'a> = &'a mut dyn FnMut(Event) -> anyhow::Result<()>;

impl Source {
    fn choose(file: Option<PathBuf>, config: impl FnOnce() -> Result<Config, ConfigError>) -> anyhow::Result<Self> {
        let copy = |path| Self::Copy { path, inode: 0, offset: 0 };
        if let Some(path) = file {
            return Ok(copy(path));
        }
        let config = config()?;
        match (super::existing_store(&config), &config.feed.file) {
            (Ok(opened), _) => Ok(Self::Store(Box::new(config), opened.map(|(_, store)| store))),
            (Err(error), _)
                if !error.is::<StateError>() && !matches!(error.downcast_ref(), Some(StoreError::File(_))) =>
            {
                Err(error)
            }
            (Err(_), Some(path)) => Ok(copy(path.clone())),
            (Err(error), None) => Err(error.context("for another user to read the feed, set `file` under [feed]")),
        }
    }

    fn read(&mut self, after: i64, with_text: bool, visit: Visit) -> anyhow::Result<()> {
        match self {
            Self::Store(config, store) => {
                if store.is_none() {
                    *store = super::existing_store(config)?.map(|(_, store)| store);
                }
                let Some(store) = store else { return Ok(()) };
                store.each_in_feed(after, |seq, entry| Event::new(seq, entry, with_text).map_or(Ok(()), &mut *visit))
            }
            Self::Copy { path, inode, offset } => read_copy(path, inode, offset, &mut |event| {
                if event.seq > after {
                    visit(Event { text: event.text.filter(|_| with_text), ..event })
                } else {
                    Ok(())
                }
            }),
        }
    }
}

/// Reads on from `offset`, or from the start if the daemon has replaced the file.
fn read_copy(path: &Path, inode: &mut u64, offset: &mut u64, visit: Visit) -> anyhow::Result<()> {
    let hint =
        || format!("cannot read the feed {}. It is written by `mailmoat run`, for the file's group", path.display());
    let mut file = File::open(path).with_context(hint)?;
    let metadata = file.metadata()?;
    if std::mem::replace(inode, metadata.ino()) != metadata.ino() || metadata.len() < *offset {
        *offset = 0;
    }
    file.seek(SeekFrom::Start(*offset))?;
    let (mut lines, mut line) = (BufReader::new(file), String::new());
    // A line with no end is still being written.
    while lines.read_line(&mut line).with_context(hint)? > 0 && line.ends_with('\n') {
        *offset += line.len() as u64;
        visit(serde_json::from_str(&line).ok().with_context(|| format!("{} is not a mailmoat feed", path.display()))?)?;
        line.clear();
    }
    Ok(())
}
