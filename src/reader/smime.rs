//! Unwraps opaque-signed S/MIME (RFC 5652, section 5.1). The signature is not checked, and proves nothing here.

use bcder::{Mode, OctetString, Oid, Tag};

/// `None` for any other kind, such as encrypted mail.
pub(super) fn signed_content(bytes: &[u8]) -> Option<Vec<u8>> {
    let content = Mode::Ber.decode(bytes, |file| {
        file.take_sequence(|info| {
            Oid::skip_in(info)?;
            info.take_constructed_if(Tag::CTX_0, |content| {
                content.take_sequence(|signed| {
                    // Its version, and its digest algorithms.
                    signed.skip_one()?;
                    signed.skip_one()?;
                    let content = signed.take_sequence(|encapsulated| {
                        Oid::skip_in(encapsulated)?;
                        encapsulated.take_constructed_if(Tag::CTX_0, OctetString::take_from)
                    })?;
                    signed.skip_all().map(|()| content)
                })
            })
        })
    });
    Some(content.ok()?.iter().flatten().copied().collect())
}
