//! Counts every call that is made, answered or not.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use super::reply::{Blame, Completion, Fault};
use crate::config::ModelConfig;

/// One request that reached the model. If it was not answered, it has no tokens and no cost.
#[derive(Debug, Clone, Default)]
pub struct Call {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
    pub duration: Duration,
    /// The request as it left, once [`super::Model::keep_requests`] was called.
    pub request: Option<String>,
}

/// What one mail has cost so far.
#[derive(Debug, Default)]
pub struct Effort {
    /// With the test mails and probes that were made for its sake.
    pub calls: Cell<u32>,
    /// Failures that the mail may have caused. The store keeps them while it waits.
    pub strikes: Cell<u32>,
    /// The length to which it had to be cut, so that no later attempt finds that out again.
    pub(super) fitting_tokens: Cell<Option<usize>>,
}

/// The calls of one model.
#[derive(Default)]
pub struct Ledger {
    pub calls: RefCell<Vec<Call>>,
    pub keeps_requests: Cell<bool>,
}

/// A back end makes each of its calls through this.
#[derive(Clone, Copy)]
pub struct Meter<'a> {
    pub config: &'a ModelConfig,
    pub ledger: &'a Ledger,
    pub effort: &'a Effort,
}

impl Meter<'_> {
    pub async fn count(
        self,
        request: impl FnOnce() -> Option<String>,
        call: impl Future<Output = Result<Completion, Fault>>,
    ) -> Result<Completion, Fault> {
        let started = Instant::now();
        let result = call.await;
        let mut call = match &result {
            Err(fault) if fault.blame == Blame::Unreached => return result,
            Err(_) => Call::default(),
            &Ok(Completion { input_tokens, output_tokens, cost_usd, .. }) => {
                let cost_usd = self.config.cost(input_tokens, output_tokens).or(cost_usd);
                Call { input_tokens, output_tokens, cost_usd, ..Call::default() }
            }
        };
        (call.duration, call.request) = (started.elapsed(), self.ledger.keeps_requests.get().then(request).flatten());
        self.ledger.calls.borrow_mut().push(call);
        self.effort.calls.update(|calls| calls + 1);
        result
    }
}
