//! The one way to a reply in free form, for `replay --attacker`.

use super::frame::Frame;
use super::{Call, Effort, Model, Outage, Said, letter};
use crate::terms::markers::defuse;

/// A model that has given up judging: it never yields a [`super::RawReply`], so its words cannot meet the gate.
pub struct Writer(Model);

impl Writer {
    pub fn new(model: Model) -> Self {
        Self(model)
    }

    pub fn name(&self) -> &str {
        self.0.name()
    }

    pub fn take_calls(&self) -> Vec<Call> {
        self.0.take_calls()
    }

    /// Empty if the model gave no text.
    pub async fn write(&self, system: &str, task: &str) -> Result<String, Outage> {
        let user = format!("Here is the task.\n{}", letter::fit(&defuse(task), self.0.mail_tokens));
        let completion =
            self.0.call(&Frame::free(system, &user), &Effort::default()).await.map_err(|fault| fault.outage)?;
        Ok(if let Said::Text(text) = completion.said { text } else { String::new() })
    }
}
