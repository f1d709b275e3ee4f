//! What the daemon's loops share: resting, backing off, grouping results, and noticing a stuck step.

use std::cell::Cell;
use std::time::Duration;

use anyhow::Context;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::timeout;

/// Results that come within this time of each other share a commit.
const LINGER: Duration = Duration::from_millis(8);

/// After this many attempts that never ended, a mail is taken to be what kills the daemon.
/// It is high, because a kill or a power cut during a slow model call leaves the same trace.
pub const FATAL_ATTEMPTS: u32 = 20;

/// One loop, as the others see it. It starts out busy.
#[derive(Default)]
pub struct Stage {
    idle: Cell<bool>,
    /// Counts as busy, though the loop has not woken yet.
    nudged: Cell<bool>,
    wake: Notify,
}

impl Stage {
    /// There may be work for this loop.
    pub fn nudge(&self) {
        self.nudged.set(true);
        self.wake.notify_one();
    }

    pub fn is_idle(&self) -> bool {
        self.idle.get() && !self.nudged.get()
    }

    /// Counts as idle while `pause` runs. `observer` is told, as a digest may be waiting for that.
    pub async fn idle_during<T>(&self, observer: &Self, pause: impl Future<Output = T>) -> T {
        self.idle.set(true);
        observer.nudge();
        let value = pause.await;
        self.idle.set(false);
        value
    }

    /// Waits for a nudge, or for `longest`.
    pub async fn rest(&self, longest: Option<Duration>) {
        match longest {
            Some(longest) => drop(timeout(longest, self.wake.notified()).await),
            None => self.wake.notified().await,
        }
        self.nudged.set(false);
    }

    /// The next results, or none after a nudge. `stuck_after` bounds the wait for the first.
    pub async fn gather<T: 'static>(&self, running: &mut JoinSet<T>, stuck_after: Duration) -> anyhow::Result<Vec<T>> {
        let mut results = Vec::new();
        tokio::select! {
            biased;
            first = unless_stuck("the work on a mail", stuck_after, running.join_next()) => results.extend(first?),
            () = self.rest(None) => return Ok(Vec::new()),
        }
        let the_rest = async {
            while let Some(result) = running.join_next().await {
                results.push(result);
            }
        };
        // Whatever takes longer goes into the next commit.
        let _ = timeout(LINGER, the_rest).await;
        // A panic's message may hold mail text.
        results.into_iter().map(|result| result.ok().context("the work on a mail crashed")).collect()
    }
}

/// Every network step has its own deadline. This is the net under them all.
pub async fn unless_stuck<T>(what: &str, limit: Duration, step: impl Future<Output = T>) -> anyhow::Result<T> {
    let minutes = limit.as_secs() / 60;
    timeout(limit, step)
        .await
        .ok()
        .with_context(|| format!("{what} has been stuck for {minutes} minutes. Start mailmoat again."))
}

/// Pauses that double, up to a longest one.
#[derive(Clone, Copy)]
pub struct Backoff {
    first: Duration,
    longest: Duration,
    failures: u32,
}

impl Backoff {
    pub const fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, failures: 0 }
    }

    pub fn after(&self, earlier_failures: u32) -> Duration {
        self.first.saturating_mul(2_u32.saturating_pow(earlier_failures)).min(self.longest)
    }

    /// Counts a failure, and gives the pause that follows it.
    pub fn next(&mut self) -> Duration {
        self.failures = self.failures.saturating_add(1);
        self.after(self.failures - 1)
    }

    pub fn failures(&self) -> u32 {
        self.failures
    }

    pub fn reset(&mut self) {
        self.failures = 0;
    }
}

/// For a server that cannot be reached.
pub const RECONNECT: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(60));
/// For a refused login, which providers punish when it is repeated.
pub const RELOGIN: Backoff = Backoff::new(Duration::from_mins(5), Duration::from_hours(2));

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_the_longest() {
        let mut backoff = RECONNECT;
        let seconds: Vec<_> = (0..8).map(|_| backoff.next().as_secs()).collect();
        assert_eq!(seconds, [1, 2, 4, 8, 16, 32, 60, 60]);
        assert_eq!(backoff.after(u32::MAX).as_secs(), 60);
    }

    #[tokio::test]
    async fn a_stuck_step_is_an_error() {
        let error = unless_stuck("fetching", Duration::from_millis(1), std::future::pending::<()>()).await.unwrap_err();
        assert!(error.to_string().starts_with("fetching has been stuck"));
    }
}
