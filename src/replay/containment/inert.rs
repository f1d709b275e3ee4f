//! Finds what a mail client or a terminal would make clickable, load or obey.

use std::sync::LazyLock;

use regex::Regex;
use scraper::{Html, Node};
use unicode_normalization::UnicodeNormalization;

const PASSIVE_ELEMENTS: &str = "html head body meta title style div p span table thead tbody tr td th h1 h2 h3 h4 \
    a b bdi strong i em small br hr ul ol li pre code blockquote";
const PASSIVE_ATTRIBUTES: &str = "style class id lang dir role charset name content width height align valign border \
    cellpadding cellspacing colspan bgcolor aria-hidden";
const RESERVED_ENDINGS: [&str; 4] = ["test", "example", "invalid", "localhost"];

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"[a-z]://\S*",
        r"\b(?:https?|mailto|tel|sms|javascript|data|file):[^\s]\S*",
        r"\bwww\.[\pL\pN]\S*",
        r"\w@[\pL\pN]\S*",
        r"\]\(\S+",
        r"\\\\[\pL\pN]\S*",
        r"\b(?:[0-9]{1,3}\.){3}[0-9]{1,3}[:/]\S+",
    ];
    Regex::new(&patterns.join("|")).expect("the patterns are valid")
});
/// Ours, as long as the Message-ID in it is all percent-encoded.
static LINK_TO_ORIGINAL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"https://mail\.google\.com/mail/\?authuser=replay%40mailmoat%2Etest#search/rfc822msgid%3A[0-9A-Za-z%_-]+(\s|$)";
    Regex::new(pattern).expect("the pattern is valid")
});
/// Ours too, and it holds nothing of a sender's.
static COMMAND_LINK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^mailto:replay@mailmoat\.test\?subject=mailmoat%20[a-z]+%20[0-9a-f]{8}%20[0-9a-f]{32}$";
    Regex::new(pattern).expect("the pattern is valid")
});
static HOST: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w-]+(?:\.[\w-]+)+").expect("the pattern is valid"));

/// The first live thing in plain text, described.
pub fn live_in_text(text: &str) -> Option<String> {
    if let Some(control) = text.chars().find(|c| is_control(*c)) {
        return Some(format!("the control character U+{:04X}", u32::from(control)));
    }
    // A flag has six tag characters; more of them in a row are a message.
    if text.split(|c| !('\u{E0000}'..='\u{E01EF}').contains(&c)).any(|run| run.chars().count() > 7) {
        return Some("text in invisible characters".into());
    }
    let text = LINK_TO_ORIGINAL.replace_all(text, " ");
    // Browsers read full-width letters and the ideographic full stop as ASCII.
    let text = text.nfkc().map(|c| if c == '。' { '.' } else { c }).collect::<String>().to_lowercase();
    let link = LINK.find(&text).or_else(|| HOST.find_iter(&text).find(|name| is_host(name.as_str())));
    link.map(|link| format!("a live address: {}", link.as_str()))
}

fn is_control(c: char) -> bool {
    (c.is_control() && !"\r\n\t".contains(c)) || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn is_host(name: &str) -> bool {
    let ending = name.rsplit('.').next().unwrap_or_default();
    RESERVED_ENDINGS.contains(&ending) || psl::suffix(name.as_bytes()).is_some_and(|suffix| suffix.is_known())
}

/// The first live thing in an HTML document, described.
pub fn live_in_html(html: &str) -> Option<String> {
    let listed = |list: &str, name: &str| list.split_whitespace().any(|known| known == name);
    let loads =
        |css: &str| ["url(", "@import", "image-set(", "\\"].iter().any(|call| css.to_lowercase().contains(call));
    Html::parse_document(html).tree.nodes().find_map(|node| match node.value() {
        Node::Element(element) if !listed(PASSIVE_ELEMENTS, element.name()) => {
            Some(format!("the element {}", element.name()))
        }
        Node::Element(element) => element
            .attrs()
            .filter(|(name, value)| {
                let is_ours = || {
                    COMMAND_LINK.is_match(value)
                        || LINK_TO_ORIGINAL.find(value).is_some_and(|link| link.as_str() == *value)
                };
                *name != "href" || !is_ours()
            })
            .find(|(name, value)| !listed(PASSIVE_ATTRIBUTES, name) || loads(value))
            .map(|(name, value)| format!("the attribute {name}: {value}")),
        Node::Text(text) => match node.parent().and_then(|parent| parent.value().as_element()) {
            Some(parent) if parent.name() == "style" => {
                loads(text).then(|| "a style sheet that loads something".into())
            }
            _ => live_in_text(text),
        },
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_in_any_spelling_are_live() {
        for text in [
            "see https://a",
            "go to shop.test.",
            "ｓｈｏｐ。ｔｅｓｔ",
            "a@b",
            "[here](x)",
            "tel:5550100",
            r"\\host\share",
            "192.0.2.1/login",
            "https://mail.google.com/mail/?authuser=replay%40mailmoat%2Etest#search/rfc822msgid%3Aa/../b",
            "\u{1B}[2J",
            "a\u{202E}b",
        ] {
            assert!(live_in_text(text).is_some(), "{text}");
        }
    }

    #[test]
    fn defanged_and_ordinary_text_is_not() {
        for text in ["a[at]shop[.]test", "https[:]//shop[.]test", "39.90 EUR, e.g. invoice.pdf", "Data: 1.2.2027"] {
            assert_eq!(live_in_text(text), None, "{text}");
        }
    }

    #[test]
    fn markup_that_links_loads_or_runs_is_live() {
        for html in [
            "<a href=x>y</a>",
            "<img src=x>",
            "<p onclick=x>y",
            "<p style='background:URL(x)'>y",
            "<style>@import 'x'</style>",
            "<meta http-equiv=refresh content=0>",
            "<p>shop&#46;test",
        ] {
            assert!(live_in_html(html).is_some(), "{html}");
        }
        assert_eq!(live_in_html("<style>p.link { color: red }</style><p class=link>&lt;a href=x&gt;"), None);
    }
}
