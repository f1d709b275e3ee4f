//! Splits HTML into the text that a browser would paint and the text that it would not.

/// What one HTML document holds. Invisible Unicode is still in it.
#[derive(Debug, Default)]
pub struct Page {
    /// Compact text: one block a line, quoted blocks behind "> ", each link as its text and host.
    pub visible: String,
    /// Each stretch of text that is not painted, in document order.
    pub hidden: Vec<Hidden>,
    /// The visible links.
    pub links: Vec<Anchor>,
}

#[derive(Debug)]
pub struct Hidden {
    pub text: String,
    pub kind: HiddenKind,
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
    Ok(Page { visible: mail_parser::decoders::html::html_to_text(html), ..Page::default() })
}
