//! How much HTML we read. Every limit is far above real mail, and a document past one is refused whole.

use std::cell::Cell;

use super::OverLimit;

#[derive(Clone, Copy)]
pub struct Limit {
    most: usize,
    words: &'static str,
}

pub const ELEMENTS: Limit = Limit { most: 200_000, words: "more than 200,000 HTML elements and comments" };
pub const NESTING: Limit = Limit { most: 1000, words: "HTML nested more than 1,000 deep" };
pub const ATTRIBUTES: Limit = Limit { most: 256, words: "more than 256 attributes on an HTML tag" };
pub const NAMES: Limit = Limit { most: 5000, words: "more than 5,000 made-up HTML tag and attribute names" };
pub const PIECES: Limit = Limit { most: 2_000_000, words: "more than 2,000,000 lines and boxes in the HTML" };
pub const SELECTORS: Limit = Limit { most: 50_000, words: "more than 50,000 CSS selectors" };
pub const SELECTOR_PARTS: Limit = Limit { most: 128, words: "a CSS selector of more than 128 parts" };
pub const SELECTOR_BYTES: Limit = Limit { most: 16 << 10, words: "a nested CSS selector of more than 16 KiB" };
pub const CSS_NESTING: Limit = Limit { most: 32, words: "CSS nested more than 32 deep" };
pub const VARIABLE_BYTES: Limit = Limit { most: 1 << 20, words: "a CSS variable that expands to more than 1 MiB" };
const STEPS: Limit = Limit { most: 50_000_000, words: "HTML and CSS that take more than 50,000,000 steps to read" };

impl Limit {
    pub fn allows(self, count: usize) -> bool {
        count <= self.most
    }
}

/// Counts the work whose amount a sender can multiply, such as rules times elements, and remembers the first limit
/// that was passed. A step is about ten nanoseconds.
#[derive(Debug, Default)]
pub struct Budget {
    steps: Cell<usize>,
    passed: Cell<Option<&'static str>>,
}

impl Budget {
    /// Returns whether work may go on.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        self.within(STEPS, self.steps.get())
    }

    /// Returns whether work may go on.
    pub fn within(&self, limit: Limit, count: usize) -> bool {
        if !limit.allows(count) && self.passed.get().is_none() {
            self.passed.set(Some(limit.words));
        }
        self.passed.get().is_none()
    }

    pub fn check(&self) -> Result<(), OverLimit> {
        self.passed.get().map_or(Ok(()), |words| Err(OverLimit(words)))
    }
}
