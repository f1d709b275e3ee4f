//! The shell around the pipeline: five loops that meet only in the store.
//!
//! `fetching` stores mail, `assessing` and `judging` give it an outcome, and `sending` reports it.
//! `learning` fills the history from mail that is not reported.
//! If one of them fails or is stuck, the process ends, so that it never only looks alive.

mod assessing;
mod compose;
mod delivery;
mod draft;
mod fetching;
mod judging;
mod learning;
mod obeying;
mod reload;
mod sending;
mod stage;
mod timetable;
mod vitals;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::{Mutex, Notify};

pub use compose::preview_digest;
pub use delivery::{send_digest, send_test};
pub use vitals::is_folder;

use crate::config::{Config, ConfigError};
use crate::feed::FeedFile;
use crate::mailbox::{Connections, Watch};
use crate::notice::Key;
use crate::outbox::Outbox;
use crate::pipeline::{Examiner, Judge};
use crate::state_dir::StateDir;
use crate::store::{State, Store, StoreError};
use learning::{Learner, Lessons};
use reload::Setup;
use stage::{Backoff, Stage};
use vitals::Vitals;

/// How long a notice that is on its way may take to arrive once we are told to stop. It would be repeated otherwise.
const LAST_SEND: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Forever,
    /// Stops when nothing more can be done without waiting.
    Once,
}

struct Daemon {
    config: Config,
    config_text: Option<Vec<u8>>,
    /// The config has changed since, and a command needs the new one.
    reload: Notify,
    mode: Mode,
    state: StateDir,
    store: Store,
    key: Key,
    examiner: Examiner,
    judge: Judge,
    started: Instant,
    /// One for each watched folder.
    fetching: Vec<Stage>,
    /// One for each account.
    learning: Vec<Lessons>,
    assessing: Stage,
    judging: Stage,
    sending: Stage,
    /// Locked while notices are on their way.
    outbox: Mutex<Outbox>,
    /// Another command has changed the store or a login, so pauses end early.
    woken: Notify,
    feed: RefCell<Option<FeedFile>>,
    vitals: Vitals,
}

/// Returns after SIGTERM, or in `Mode::Once` when the work is done. There, work that is left over is an error.
pub async fn run(config: Config, mode: Mode) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    let (mut stop, mut hangups) = (std::pin::pin!(stop), signal(SignalKind::hangup())?);
    let mut setup = Setup::new(config)?;
    let state = StateDir::create(setup.config.state_dir()?)?;
    let _only_daemon = state.lock_for_daemon()?.with_context(|| {
        format!(
            "another mailmoat is already running on {}. Stop it first, or see `mailmoat status`.",
            state.path().display()
        )
    })?;
    while let Some(next) = run_with(setup, mode, state.clone(), stop.as_mut(), &mut hangups).await? {
        tracing::info!("the config was read again");
        setup = next;
    }
    Ok(())
}

/// Returns the set-up to go on with, if the config was read again. Everything is then started anew.
async fn run_with(
    Setup { config, judge, outbox, examiner, text: config_text }: Setup,
    mode: Mode,
    state: StateDir,
    stop: impl Future<Output = ()>,
    hangups: &mut Signal,
) -> anyhow::Result<Option<Setup>> {
    let connections: Vec<_> =
        config.accounts.iter().map(|it| Connections::new(it, state.path(), config.limits.mail_bytes())).collect();
    let watches: Vec<_> = (config.accounts.iter().zip(&connections).enumerate())
        .flat_map(|(index, (account, it))| Watch::all(account, it).into_iter().map(move |watch| (index, watch)))
        .collect();
    let daemon = Rc::new(Daemon {
        store: Store::open_verified(&state)?,
        key: Key::new(state.key()?),
        fetching: watches.iter().map(|_| Stage::default()).collect(),
        learning: connections.iter().map(|_| Lessons::default()).collect(),
        assessing: Stage::default(),
        judging: Stage::default(),
        sending: Stage::default(),
        outbox: Mutex::new(outbox),
        woken: Notify::new(),
        feed: RefCell::new(FeedFile::new(&config.feed)),
        vitals: Vitals::default(),
        started: Instant::now(),
        config,
        config_text,
        reload: Notify::new(),
        mode,
        state,
        examiner,
        judge,
    });
    let result = daemon.serve(watches, &connections, stop, hangups).await;
    // A claim that stays open only counts as a crash, so a failure here must not hide the result.
    let _ = daemon.store.release_all();
    result
}

fn write_health(store: &Store, part: &str, trouble: Option<&str>) -> Result<(), StoreError> {
    match trouble {
        Some(message) => store.mark_failing(part, message, Timestamp::now()),
        None => store.mark_working(part, Timestamp::now()),
    }
}

fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

impl Daemon {
    async fn serve(
        self: &Rc<Self>,
        watches: Vec<(usize, Watch)>,
        connections: &[Rc<Connections>],
        stop: impl Future<Output = ()>,
        hangups: &mut Signal,
    ) -> anyhow::Result<Option<Setup>> {
        let wakeups = self.state.listen_for_wakeups()?;
        let followers: Vec<_> = (watches.into_iter().zip(&self.fetching))
            .filter_map(|((index, watch), stage)| {
                Some(fetching::Follower::new(self.config.accounts.get(index)?, watch, stage))
            })
            .collect();
        let parts = vitals::parts(followers.iter().map(fetching::Follower::part), &self.judge, &self.config);
        let work = async {
            let start = |store: &Store| {
                store.keep_parts(&parts)?;
                store.reopen_queues()?;
                let accounts = self.config.accounts.iter().zip(connections).zip(&self.learning);
                accounts
                    .map(|((account, connections), shared)| Learner::new(self, account, connections, shared))
                    .collect()
            };
            let learners: Vec<_> = self.persist::<_, StoreError>(start).await?;
            // If there is no room for it, the first new mail says so.
            let _ = self.state.keep_reserve();
            self.update_feed().await?;
            self.vitals.announce_ready(followers.len());
            let background = async {
                let folders = try_join_all(followers.into_iter().map(|follower| follower.run(self)));
                let learners = try_join_all(learners.into_iter().map(Learner::run));
                tokio::try_join!(
                    folders,
                    learners,
                    assessing::run(self),
                    judging::run(self),
                    self.follow_commands(wakeups)
                )
            };
            tokio::select! {
                Err(error) = background => Err(error),
                result = sending::run(self) => result.and_then(|()| self.leftovers()),
            }
        };
        let stopped = async {
            let next = tokio::select! {
                () = stop => None,
                next = self.next_setup(hangups) => Some(next?),
            };
            if next.is_none() {
                self.vitals.announce_stop();
            }
            drop(tokio::time::timeout(LAST_SEND, self.outbox.lock()).await);
            Ok(next)
        };
        tokio::select! {
            result = work => result.map(|()| None),
            next = stopped => next,
            never = vitals::feed_watchdog() => never.map(|()| None),
        }
    }

    async fn next_setup(&self, hangups: &mut Signal) -> anyhow::Result<Setup> {
        loop {
            tokio::select! {
                _ = hangups.recv() => {}
                () = self.reload.notified() => {}
            }
            match Setup::after(&self.config) {
                Ok(setup) => return Ok(setup),
                Err(error) => {
                    self.report(vitals::CONFIG, Some(&format!("the old one stays in force: {error:#}"))).await?
                }
            }
            self.persist(Store::unpark).await?;
            self.assessing.nudge();
        }
    }

    async fn follow_commands(&self, mut wakeups: pipe::Receiver) -> anyhow::Result<()> {
        while wakeups.read(&mut [0; 64]).await? > 0 {
            if self.store.has_parked()? {
                match reload::file_of(&self.config) == self.config_text {
                    true => self.persist(Store::unpark).await?,
                    false => self.reload.notify_one(),
                }
            }
            self.rewrite_feed().await?;
            self.woken.notify_waiters();
            self.assessing.nudge();
            self.sending.nudge();
        }
        Ok(())
    }

    /// Commits `writes`. While the disk is full the calling loop stops here, and so nothing is skipped.
    async fn persist<T, E>(&self, mut writes: impl FnMut(&Store) -> Result<T, E>) -> anyhow::Result<T>
    where
        E: From<StoreError> + Into<anyhow::Error>,
    {
        let mut backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(30));
        let mut has_made_room = false;
        loop {
            let error: anyhow::Error = match self.store.commit(&mut writes) {
                Ok(value) => {
                    if backoff.failures() > 0 {
                        self.note_store(None);
                    }
                    return Ok(value);
                }
                Err(error) => error.into(),
            };
            if !matches!(error.downcast_ref(), Some(StoreError::Unwritable(_))) {
                return Err(error);
            }
            if has_made_room {
                self.note_store(Some(&error.to_string()));
                if self.mode == Mode::Once {
                    return Err(error);
                }
                tokio::time::sleep(backoff.next()).await;
            }
            self.store.make_room(Timestamp::now()).unwrap_or_else(|error| tracing::warn!("{error}"));
            has_made_room = true;
        }
    }

    /// Like [`Self::report`], but it tries only once: the disk may be too full even for this.
    fn note_store(&self, trouble: Option<&str>) {
        if self.vitals.note(vitals::STORE, trouble) {
            let _ = self.store.commit(|store| write_health(store, vitals::STORE, trouble));
        }
    }

    /// Tells the log, systemd, `status` and the next digest how one part is doing.
    async fn report(&self, part: &str, trouble: Option<&str>) -> anyhow::Result<()> {
        if !self.vitals.note(part, trouble) {
            return Ok(());
        }
        self.persist(|store| write_health(store, part, trouble)).await
    }

    /// Ends a failure that the store remembers, when the part has nothing left to fail on.
    async fn clear_failure(&self, part: &str) -> anyhow::Result<()> {
        if self.store.health()?.iter().any(|health| health.part == part && health.failing.is_some()) {
            self.report(part, None).await?;
        }
        Ok(())
    }

    async fn update_feed(&self) -> anyhow::Result<()> {
        let Some(updated) = self.feed.borrow_mut().as_mut().map(|feed| feed.update(&self.store)) else { return Ok(()) };
        self.report(vitals::FEED, updated.err().map(|error| format!("{error:#}")).as_deref()).await
    }

    async fn rewrite_feed(&self) -> anyhow::Result<()> {
        self.feed.borrow_mut().iter_mut().for_each(FeedFile::invalidate);
        self.update_feed().await
    }

    /// Whether every mail has got as far as it can for now.
    fn is_settled(&self) -> bool {
        let learning = self.learning.iter().filter(|it| self.mode == Mode::Once || it.holds.get().is_some());
        let stages = self.fetching.iter().chain(learning.map(|it| &it.stage));
        stages.chain([&self.assessing, &self.judging]).all(Stage::is_idle)
    }

    /// The first start's backfill is judged after learning.
    fn held_before(&self) -> Timestamp {
        self.learning.iter().filter_map(|it| it.holds.get()).max().unwrap_or(Timestamp::MIN)
    }

    fn leftovers(&self) -> anyhow::Result<()> {
        let waiting = self.store.count(State::Fetched)? + self.store.count(State::Waiting)?;
        let unsent = self.store.unsent()?.len();
        let mut left: Vec<_> = self.vitals.failing().into_iter().map(|part| format!("{part} is failing")).collect();
        left.extend((waiting > 0).then(|| format!("mails waiting: {waiting}")));
        left.extend((unsent > 0).then(|| format!("notices waiting: {unsent}")));
        for account in &self.config.accounts {
            let trouble = self.store.learning(account)?.and_then(|learning| learning.trouble);
            left.extend(
                trouble
                    .filter(|_| left.is_empty())
                    .map(|trouble| format!("learning from {}: {trouble}", account.address)),
            );
        }
        if left.is_empty() {
            return Ok(());
        }
        let message = format!("not finished ({}). Nothing is lost: the next run goes on from here.", left.join("; "));
        if self.vitals.has_setup_fault() { bail!(ConfigError(message)) } else { bail!(message) }
    }
}
