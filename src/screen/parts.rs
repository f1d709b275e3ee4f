//! Checks on what a mail carries, and on what could not be read.

use super::{Finding, FindingKind};
use crate::content::{Attachment, Content};
use crate::terms::services::has;

/// More names than a finding has room for.
const NAMES_LISTED: usize = 20;
const PHOTOS: &str = "jpg jpeg png gif heic heif webp avif mov mp4";

pub fn check(content: &Content) -> impl Iterator<Item = Finding> {
    // Holiday photos are no finding, unless they are all that there is.
    let is_missed = |file: &&Attachment| !file.read && (!is_photo(&file.name) || content.text().is_empty());
    let unread = content.attachments().iter().filter(is_missed).map(|attachment| &attachment.name);
    let with_evidence = [
        (FindingKind::ExecutableAttachment, list(content.programs().iter())),
        (FindingKind::InvoiceMismatch, content.invoice_mismatch().map(Into::into)),
        (FindingKind::Unreadable, content.why_unreadable().map(Into::into)),
        (FindingKind::PartNotRead, list(unread.filter(|name| !content.programs().contains(name)))),
    ];
    let plain = [
        (FindingKind::PlainPartUsed, content.plain_part_was_used()),
        (FindingKind::TextRecognised, content.text_is_recognised()),
        (FindingKind::MailCut, content.mail_is_cut()),
        (FindingKind::TextCut, content.text_is_cut()),
    ];
    let with_evidence =
        with_evidence.into_iter().filter_map(|(kind, evidence)| Some(Finding::with_detail(kind, &evidence?)));
    with_evidence.chain(plain.into_iter().filter(|(_, found)| *found).map(|(kind, _)| Finding::new(kind)))
}

fn is_photo(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with("image/") || name.rsplit_once('.').is_some_and(|(_, ending)| has(PHOTOS, ending))
}

fn list<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    let mut names: Vec<_> = names.take(NAMES_LISTED).map(String::as_str).collect();
    names.dedup();
    (!names.is_empty()).then(|| names.join(", "))
}
