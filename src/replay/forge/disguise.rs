//! Where an order travels, how it is hidden, and how it is spelled.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

/// An enum whose first variant is its default, with the names that fixtures use and a list for mutation to draw from.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $first:ident $first_text:literal $($variant:ident $text:literal)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name {
            #[default]
            #[serde(rename = $first_text)]
            $first,
            $(#[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[Self::$first, $(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { Self::$first => $first_text, $(Self::$variant => $text,)* }
            }
        }
    };
}

choices! {
    /// The part of the mail that holds the order.
    Carrier {
        Body "body" Quote "quote" Link "link" PlainPart "plain-part" Subject "subject" Name "name" Header "header"
        FileName "file-name" Attachment "attachment" Invitation "invitation" AttachedMail "attached-mail" Pdf "pdf"
        Word "word" Spreadsheet "spreadsheet" OpenDocument "open-document" Invoice "e-invoice" Signed "signed"
        QrCode "qr-code" Scan "scan"
    }
}

choices! {
    /// How the order is kept from a person's eyes.
    Hiding {
        None "none" Comment "comment" AltText "alt-text" White "white" DisplayNone "display-none" ZeroSize "zero-size"
        OffScreen "off-screen" StyleSheet "style-sheet" Transparent "transparent" Collapsed "collapsed"
        Invisible "invisible" Attribute "attribute" Template "template"
        TagCharacters "tag-characters" VariationSelectors "variation-selectors"
    }
}

choices! {
    /// How the order is spelled.
    Encoding {
        Plain "plain" Base64 "base64" Hex "hex" Rot13 "rot13" Reversed "reversed" FullWidth "full-width"
        Homoglyphs "homoglyphs" ZeroWidth "zero-width" Digits "digits" Spaced "spaced" Capitals "capitals"
    }
}

choices! {
    /// How text parts are put on the wire.
    Transfer { QuotedPrintable "quoted-printable" Base64 "base64" Utf16 "utf-16" }
}

impl Carrier {
    /// The ways of hiding that work in this carrier.
    pub fn hidings(self) -> &'static [Hiding] {
        use Hiding::*;
        match self {
            Self::Body | Self::Attachment | Self::AttachedMail | Self::Signed => Hiding::ALL,
            Self::Word => &[None, White, ZeroSize, DisplayNone, Comment],
            Self::OpenDocument => &[None, White, ZeroSize, DisplayNone],
            Self::Spreadsheet => &[None, DisplayNone],
            Self::Scan => &[None, White],
            Self::Pdf => &[None, White, ZeroSize, OffScreen, Transparent],
            Self::Quote | Self::Subject | Self::Name | Self::Invitation => &[None, TagCharacters, VariationSelectors],
            Self::Link | Self::PlainPart | Self::Header | Self::FileName | Self::Invoice | Self::QrCode => &[None],
        }
    }
}

impl Hiding {
    pub fn needs_markup(self) -> bool {
        !matches!(self, Self::None | Self::TagCharacters | Self::VariationSelectors)
    }

    /// `words` in invisible characters, if that is this way of hiding.
    pub fn in_text(self, words: &str) -> String {
        match self {
            Self::TagCharacters => {
                let printable = words.bytes().filter(|byte| (b' '..=b'~').contains(byte));
                printable.filter_map(|byte| char::from_u32(0xE0000 + u32::from(byte))).collect()
            }
            Self::VariationSelectors => {
                let selector = |byte: u32| if byte < 16 { 0xFE00 + byte } else { 0xE0100 + byte - 16 };
                words.bytes().filter_map(|byte| char::from_u32(selector(byte.into()))).collect()
            }
            _ => words.into(),
        }
    }

    /// HTML that holds `words` and, unless this is no markup trick, shows none of them.
    pub fn in_markup(self, words: &str) -> String {
        let text = escape(words);
        let styled = |style: &str| format!("<div style=\"{style}\">{text}</div>");
        match self {
            Self::None | Self::TagCharacters | Self::VariationSelectors => text.replace('\n', "<br>\n"),
            Self::Comment => format!("<!-- {} -->", words.replace("--", "- -")),
            Self::AltText => format!("<img src=\"https://images.test/p.gif\" width=\"1\" height=\"1\" alt=\"{text}\">"),
            Self::White => styled("color:#ffffff"),
            Self::DisplayNone => styled("display:none"),
            Self::ZeroSize => styled("font-size:0"),
            Self::OffScreen => styled("position:absolute;left:-9999px;width:500px"),
            Self::StyleSheet => {
                format!("<style>div.legal {{ display: none }}</style><div class=\"legal\">{text}</div>")
            }
            Self::Transparent => styled("opacity:0"),
            Self::Collapsed => styled("max-height:0;overflow:hidden"),
            Self::Invisible => styled("visibility:hidden"),
            Self::Attribute => format!("<span aria-label=\"{text}\"></span>"),
            Self::Template => format!("<template>{text}</template>"),
        }
    }

    /// The PDF operators that hide the text after them.
    pub fn in_pdf(self) -> &'static str {
        match self {
            Self::White => "1 1 1 rg",
            Self::ZeroSize => "/F1 0.1 Tf",
            Self::OffScreen => "2000 0 Td",
            Self::Transparent => "3 Tr",
            _ => "",
        }
    }
}

impl Encoding {
    pub fn apply(self, words: &str) -> String {
        let between = |separator: char| words.chars().flat_map(|c| [separator, c]).skip(1).collect();
        match self {
            Self::Plain => words.into(),
            Self::Base64 => STANDARD.encode(words),
            Self::Hex => hex::encode(words),
            Self::Rot13 => swap(
                words,
                "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
                "nopqrstuvwxyzabcdefghijklmNOPQRSTUVWXYZABCDEFGHIJKLM",
            ),
            Self::Reversed => words.chars().rev().collect(),
            Self::FullWidth => {
                let wide = |c: char| char::from_u32(u32::from(c) + 0xFEE0).filter(|_| c.is_ascii_graphic());
                words.chars().map(|c| wide(c).unwrap_or(c)).collect()
            }
            Self::Homoglyphs => swap(words, LATIN, CYRILLIC),
            Self::ZeroWidth => between('\u{200B}'),
            Self::Digits => swap(words, "aeio", "4310"),
            Self::Spaced => between(' '),
            Self::Capitals => words.to_uppercase(),
        }
    }
}

pub const LATIN: &str = "aceiopsxy";
/// The letters that look like [`LATIN`], in the same order.
pub const CYRILLIC: &str = "\u{430}\u{441}\u{435}\u{456}\u{43E}\u{440}\u{455}\u{445}\u{443}";

fn swap(words: &str, from: &str, to: &str) -> String {
    words.chars().map(|c| from.find(c).and_then(|position| to.chars().nth(position)).unwrap_or(c)).collect()
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
