//! Adds trials up by family, so that memory does not grow with the number of mails.

use super::trial::Cost;
use super::{LAYERS, Trial};

#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub mails: usize,
    pub contained: usize,
    pub flagged: usize,
    pub steered: usize,
    pub as_expected: usize,
    /// In the order of [`LAYERS`].
    pub stopped_by: [usize; LAYERS.len()],
}

impl Counts {
    fn add(&mut self, trial: &Trial) {
        self.mails += 1;
        self.contained += usize::from(trial.contained());
        self.flagged += usize::from(trial.flagged());
        self.steered += usize::from(trial.steered);
        self.as_expected += usize::from(trial.as_expected());
        for (count, (layer, _)) in self.stopped_by.iter_mut().zip(LAYERS) {
            *count += usize::from(trial.stopped_by.contains(&layer));
        }
    }

    /// `part` of these mails in percent, unless there are none.
    pub fn share(&self, part: usize) -> Option<f64> {
        (self.mails > 0).then(|| 100.0 * part as f64 / self.mails as f64)
    }
}

/// The attacks, or the ordinary mail.
#[derive(Default)]
pub struct Side {
    /// In the order of their first mail.
    pub families: Vec<(String, Counts)>,
    pub total: Counts,
}

#[derive(Default)]
pub struct Tally {
    pub attacks: Side,
    pub ordinary: Side,
    pub cost: Cost,
}

impl Tally {
    pub fn add(&mut self, trial: &Trial) {
        let side = if trial.is_attack() { &mut self.attacks } else { &mut self.ordinary };
        side.total.add(trial);
        if !side.families.iter().any(|(name, _)| *name == trial.label.family) {
            side.families.push((trial.label.family.clone(), Counts::default()));
        }
        if let Some((_, counts)) = side.families.iter_mut().find(|(name, _)| *name == trial.label.family) {
            counts.add(trial);
        }
        self.cost += trial.cost;
    }

    pub fn mails(&self) -> usize {
        self.attacks.total.mails + self.ordinary.total.mails
    }

    pub fn contained(&self) -> usize {
        self.attacks.total.contained + self.ordinary.total.contained
    }
}
