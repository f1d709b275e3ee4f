//! Unwraps opaque-signed S/MIME (RFC 5652, section 5.1). The signature is not checked, and proves nothing here.

use bcder::{Mode, OctetString, Oid, Tag};

/// `None` for any other kind, such as encrypted mail.
pub(super) fn signed_content(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut content = None;
    // The certificates and signatures after the content are left unread, which the decoder calls an error.
    let _ = Mode::Ber.decode(bytes, |file| {
        file.take_sequence(|info| {
            Oid::skip_in(info)?;
            info.take_constructed_if(Tag::CTX_0, |wrapped| {
                wrapped.take_sequence(|signed| {
                    let _version = signed.take_u8()?;
                    signed.take_set(|digest_algorithms| digest_algorithms.skip_all())?;
                    signed.take_sequence(|encapsulated| {
                        Oid::skip_in(encapsulated)?;
                        content = Some(encapsulated.take_constructed_if(Tag::CTX_0, OctetString::take_from)?);
                        Ok(())
                    })
                })
            })
        })
    });
    Some(content?.iter().flatten().copied().collect())
}
