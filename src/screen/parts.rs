//! Checks on what a mail carries, and on what could not be read.

use super::{Finding, FindingKind};
use crate::content::Content;

/// More names than a finding has room for.
const NAMES_LISTED: usize = 20;

pub fn check(content: &Content) -> impl Iterator<Item = Finding> {
    let unread = content.attachments().iter().filter(|attachment| !attachment.read).map(|attachment| &attachment.name);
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

fn list<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    let mut names: Vec<_> = names.take(NAMES_LISTED).map(String::as_str).collect();
    names.dedup();
    (!names.is_empty()).then(|| names.join(", "))
}
