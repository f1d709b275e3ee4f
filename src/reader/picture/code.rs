//! QR codes: links, and the payment codes of SEPA (EPC069-12) and of Swiss bills.

use std::panic::{AssertUnwindSafe, catch_unwind};

use image::GrayImage;
use rqrr::PreparedImage;

use super::has_contrast;
use crate::facts::{Money, Source, Stated};
use crate::reader::document::Document;
use crate::reader::{decode, start_of};
use crate::safe_text::secrets;

const MAX_CODES: usize = 20;
/// A picture this small may have one pixel to a square, which is too few to find them.
const SMALL_SIDE: usize = 200;
/// Codes often come without the white border that they need.
const BORDER: usize = 16;
const NAME_BYTES: usize = 70;

#[derive(PartialEq)]
pub(in crate::reader) enum Code {
    Link { host: String },
    Payment { payee: String, account: String, amount: Option<Money> },
}

impl Code {
    fn parse(content: &str) -> Option<Self> {
        let lines: Vec<_> = content.lines().map(str::trim).collect();
        let line = |index: usize| lines.get(index).copied().unwrap_or_default();
        let (payee, account, amount) = match line(0) {
            "BCD" => (line(5), line(6), line(7).split_at_checked(3).map(|(currency, amount)| (amount, currency))),
            "SPC" => (line(5), line(3), Some((line(18), line(19)))),
            link => {
                let scheme = if link.to_ascii_lowercase().starts_with("www.") { "http://" } else { "" };
                return Some(Self::Link { host: secrets::host(&format!("{scheme}{link}"))? });
            }
        };
        let account = account.replace(' ', "").to_ascii_uppercase();
        let is_account = (15..=34).contains(&account.len()) && account.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let amount = amount.and_then(|(amount, currency)| Money::of_decimal(&amount.replace(',', "."), currency));
        // Zero leaves the amount to the payer.
        let amount = amount.filter(|amount| amount.amount() != "0.00");
        let payee =
            start_of(payee, NAME_BYTES).replace(|c: char| !c.is_alphanumeric() && !".,&-/'+()".contains(c), " ");
        is_account.then_some(Self::Payment { payee, account, amount })
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Link { host } => format!("[QR code with a link to {host}]"),
            Self::Payment { payee, account, amount } => {
                let amount = amount.map(|money| format!("\nAmount payable: {} {}", money.amount(), money.currency()));
                format!("[Payment code]\nPayee: {payee}\nAccount: {account}{}", amount.unwrap_or_default())
            }
        }
    }

    pub fn stated(&self) -> Option<Stated> {
        let Self::Payment { account, amount, .. } = self else { return None };
        let (source, account) = (Source::PaymentCode, Some(account.clone()));
        Some(Stated { source, due: None, amount: *amount, account, reference: None, is_settled: false })
    }
}

/// Nobody reads a code with their eyes, so all its words are screened as hidden text.
pub(super) fn read(picture: &GrayImage, document: &mut Document) {
    let find = |is_negative| catch_unwind(AssertUnwindSafe(|| contents(picture, is_negative))).unwrap_or_default();
    let mut contents = find(false);
    if contents.is_empty() && picture.len() < 1 << 20 && picture.first().is_some_and(|corner| *corner < 128) {
        contents = find(true);
    }
    for content in contents {
        document.incidental.extend([&content, "\n"]);
        let is_wanted = |code: &Code| document.codes.len() < MAX_CODES && !document.codes.contains(code);
        document.codes.extend(Code::parse(content.trim()).filter(is_wanted));
    }
}

fn contents(picture: &GrayImage, is_negative: bool) -> Vec<String> {
    let (width, height, pixels) = (picture.width() as usize, picture.height() as usize, picture.as_raw());
    let zoom = if width.max(height) < SMALL_SIDE { 3 } else { 1 };
    let grey = |x: usize, y: usize| {
        let (x, y) = (x.wrapping_sub(BORDER) / zoom, y.wrapping_sub(BORDER) / zoom);
        if x < width && y < height { pixels[y * width + x] ^ if is_negative { u8::MAX } else { 0 } } else { u8::MAX }
    };
    let mut prepared =
        PreparedImage::prepare_from_greyscale(width * zoom + 2 * BORDER, height * zoom + 2 * BORDER, grey);
    let decode = |grid: rqrr::Grid<_>| {
        let span = |ends: [i32; 4]| {
            let ends = ends.map(|end| usize::try_from(end).unwrap_or(0).saturating_sub(BORDER) / zoom);
            [ends.into_iter().fold(usize::MAX, usize::min), ends.into_iter().fold(0, usize::max)]
        };
        let is_seen = has_contrast(picture, span(grid.bounds.map(|at| at.x)), span(grid.bounds.map(|at| at.y)));
        let mut bytes = Vec::new();
        (is_seen && grid.decode_to(&mut bytes).is_ok()).then(|| decode::text(&bytes, None).into_owned())
    };
    prepared.detect_grids().into_iter().filter_map(decode).collect()
}
