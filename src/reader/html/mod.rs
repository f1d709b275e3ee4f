//! Splits HTML into the text that a browser would paint and the text that it would not.
//!
//! Talks to nobody and trusts nothing. The document goes through `parse`, `style` (with `css`), `layout` and `paint`,
//! and ends in `visible` and `hidden`. The measure is Chromium on a light desktop screen, without scripts or pictures.

mod css;
mod dom;
mod geometry;
mod hidden;
mod layout;
mod limits;
mod paint;
mod parse;
mod style;
mod visible;

use std::cell::LazyCell;
use std::collections::HashSet;

use css::condition::Screen;
use dom::{Dom, NodeId};
pub use hidden::PREHEADER_LETTERS;
use html5ever::local_name;
use layout::Item;
use limits::Budget;
use paint::Painter;
use style::Cascade;
use visible::Gap;

/// A narrower picture is an icon. In pixels.
const BUTTON_WIDTH: f32 = 80.0;
const UNSIZED_WIDTH: f32 = 200.0;

/// What one HTML document holds. Invisible Unicode is still in it.
#[derive(Debug, Default)]
pub struct Page {
    /// Compact text: one block a line, quoted blocks behind "> ", each link as its text and host.
    pub visible: String,
    /// Each stretch of text that is not painted, in document order.
    pub hidden: Vec<Hidden>,
    /// The visible links.
    pub links: Vec<Anchor>,
    /// How much of the page is pictures from the web, which are never loaded. In square pixels.
    pub unread_area: f32,
}

#[derive(Debug)]
pub struct Hidden {
    pub text: String,
    pub kind: HiddenKind,
    /// How many bytes of the visible text come before it.
    pub at: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HiddenKind {
    /// Hidden by style before any visible text: the line that clients show in the mail list.
    Preheader,
    /// Comments, Outlook-only blocks, the title, and alt or title text. Nearly every newsletter has some.
    Markup,
    /// Shown on a phone or in dark mode, but not on a light desktop screen.
    OtherScreen,
    /// Hidden by style, or inside an element that is not rendered.
    Concealed,
}

#[derive(Debug)]
pub struct Anchor {
    pub text: String,
    pub href: String,
}

/// The limit that the document is over, in words.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct OverLimit(pub &'static str);

pub fn read(html: &str) -> Result<Page, OverLimit> {
    let budget = Budget::default();
    let dom = parse::document(html, &budget)?;
    let mut cascade = Cascade::new(&dom, &budget);
    let layout = layout::lay_out(&dom, &mut cascade, Screen::Desktop, &budget)?;
    let on_phone = LazyCell::new(|| shown_on_phone(&dom, cascade, &budget));

    let mut painter = Painter::new(&layout, &budget);
    let (mut visible, mut hidden) = (visible::Writer::new(&dom), hidden::Collector::default());
    let mut unread_area = 0.0;
    for item in &layout.items {
        match item {
            Item::Run(run) => painter.judge(run, |text, readable| {
                if readable {
                    let is_raised = dom[run.node]
                        .parent
                        .and_then(|id| dom.element(id))
                        .is_some_and(|it| it.is(&local_name!("sup")));
                    visible.text(text, if is_raised { 0.0 } else { run.ink.size });
                    hidden.visible(text, visible.length());
                } else {
                    visible.gap(if run.takes_room() { Gap::Space } else { Gap::None });
                    hidden.hidden(text, || on_phone.contains(&run.node));
                }
            }),
            Item::Unrendered(node, text) => hidden.hidden(layout.text(text), || on_phone.contains(node)),
            Item::Markup(text) => hidden.markup(layout.text(text)),
            Item::Space(parts_words) => visible.gap(if *parts_words { Gap::Space } else { Gap::None }),
            Item::Picture(node, area) => {
                let source = dom.element(*node).and_then(|picture| picture.start_of(&local_name!("src")));
                let is_remote = source.is_some_and(|source| source.trim_start().starts_with(['h', 'H', '/']));
                let is_sized = dom
                    .element(*node)
                    .is_some_and(|it| it.has(&local_name!("height")) || it.has(&local_name!("width")));
                if let Some((width, height)) =
                    painter.picture_size(*area).filter(|(width, height)| width.min(*height) > 10.0)
                {
                    // Most pictures state only their width, and some no size at all.
                    let width = if is_sized { width } else { width.max(UNSIZED_WIDTH) };
                    unread_area += if is_remote { width * height.max(width / 4.0) } else { 0.0 };
                    visible.picture(width >= BUTTON_WIDTH);
                }
            }
            Item::Break => visible.gap(Gap::Line),
            Item::Marker(number) => visible.list_item(*number),
            Item::Open(group) => visible.open(*group),
            Item::Close(group) => visible.close(*group),
        }
        if item.parts_hidden_words() {
            hidden.space();
        }
        budget.check()?;
    }
    let (visible, links) = visible.finish();
    Ok(Page { visible, hidden: hidden.finish(), links, unread_area })
}

/// The nodes with text that can be read on a phone in dark mode. A limit that is passed here stays in the budget.
fn shown_on_phone<'a>(dom: &'a Dom, mut cascade: Cascade<'a>, budget: &Budget) -> HashSet<NodeId> {
    let mut shown = HashSet::new();
    if cascade.depends_on_screen()
        && let Ok(layout) = layout::lay_out(dom, &mut cascade, Screen::Phone, budget)
    {
        let mut painter = Painter::new(&layout, budget);
        for item in &layout.items {
            if let Item::Run(run) = item {
                painter.judge(run, |_, readable| shown.extend(readable.then_some(run.node)));
            }
        }
    }
    shown
}
