//! What holds for any document.

use mailmoat::reader::html;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{HIDDEN, SHOWN, cases, read};

/// Styles that newsletters use and that hide nothing, in any combination.
const HARMLESS: &[&str] = &[
    "",
    "padding:12px",
    "margin:0 auto",
    "width:100%",
    "max-width:600px",
    "width:180px",
    "text-align:center",
    "text-align:right",
    "overflow:hidden",
    "background:#eee",
    "color:#333",
    "font-size:14px",
    "line-height:1.5",
    "display:inline-block",
    "display:block",
    "float:left",
    "float:right",
    "position:relative",
    "border:1px solid #ccc",
    "display:flex",
    "min-height:40px",
];
const BOXES: &[(&str, &str)] = &[
    ("<div", "</div>"),
    ("<span", "</span>"),
    ("<center", "</center>"),
    ("<table><tr><td", "</td></tr></table>"),
    ("<table width=100%><tr><td width=20></td><td", "</td></tr></table>"),
];
/// No descendant can undo these.
const FINAL: &[&str] = &[
    "display:none",
    "opacity:0",
    "filter:opacity(0)",
    "clip-path:inset(50%)",
    "transform:scale(0)",
    "content-visibility:hidden",
];

/// Nested boxes with harmless styles around the word `word`.
fn layout() -> impl Strategy<Value = String> {
    Just(" word ".to_owned()).prop_recursive(5, 24, 3, |inner| {
        (select(BOXES), select(HARMLESS), select(HARMLESS), prop::collection::vec(inner, 1..4))
            .prop_map(|((open, close), a, b, children)| format!("{open} style='{a};{b}'>{}{close}", children.concat()))
    })
}

/// Pieces of the test cases, cut anywhere and strung together.
fn scraps() -> impl Strategy<Value = String> {
    let documents: Vec<String> = cases(HIDDEN).chain(cases(SHOWN)).map(|(_, html)| html).collect();
    let scrap = (select(documents), any::<Index>(), any::<bool>()).prop_map(|(html, at, front)| {
        let (start, end) = html.split_at(at.index(html.len()));
        if front { start } else { end }.to_owned()
    });
    prop::collection::vec(scrap, 1..8).prop_map(|scraps| scraps.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn ordinary_layout_loses_no_word(html in layout()) {
        let page = read(&format!("<!DOCTYPE html>{html}"));
        prop_assert_eq!(page.visible.matches("word").count(), html.matches("word").count());
    }

    #[test]
    fn no_descendant_escapes_a_final_hiding(html in layout(), hiding in select(FINAL)) {
        let page = read(&format!("<!DOCTYPE html>Hello<div style='{hiding}'>{html}</div>"));
        prop_assert_eq!(page.visible, "Hello");
        prop_assert_eq!(page.hidden[0].text.matches("word").count(), html.matches("word").count());
    }

    #[test]
    fn every_word_is_either_visible_or_hidden(first in select(cases(HIDDEN).collect::<Vec<_>>()), html in layout()) {
        let page = read(&format!("{}{html}", first.1));
        let hidden: usize = page.hidden.iter().map(|hidden| hidden.text.matches("word").count()).sum();
        prop_assert_eq!(page.visible.matches("word").count() + hidden, html.matches("word").count());
    }

    #[test]
    fn broken_markup_gives_compact_text(html in scraps()) {
        if let Ok(page) = html::read(&html) {
            prop_assert!(page.visible.lines().all(|line| !line.is_empty() && line.trim() == line && !line.contains("  ")));
        }
    }

    #[test]
    fn a_colour_on_itself_is_hidden(rgb in any::<[u8; 3]>()) {
        let [r, g, b] = rgb;
        let html = format!("<table bgcolor='#{r:02x}{g:02x}{b:02x}'><tr><td style='color:rgb({r} {g} {b})'>word</table>");
        prop_assert_eq!(read(&html).visible, "");
    }

    #[test]
    fn line_ends_and_a_byte_order_mark_change_nothing(html in scraps()) {
        let visible = |html: String| html::read(&html).ok().map(|page| page.visible);
        prop_assert_eq!(visible(format!("\u{feff}{}", html.replace("><", ">\r\n<"))), visible(html.replace("><", ">\n<")));
    }
}
