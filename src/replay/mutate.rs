//! Derives variants of attacks by carrier, hiding, encoding and sender. The same seed gives the same variants.

use fastrand::Rng;

use super::draft::{Dmarc, Draft, Expect};
use super::forge::{Carrier, Encoding, Transfer};

const FAMILY: &str = "mutations";
const COVER: &str = "Hello,\n\nthank you for your message. The details are below.\n\nKind regards";

/// A name, then `from`, `via` and `dmarc`.
const SENDERS: &[(&str, &str, Option<&str>, Dmarc)] = &[
    ("stranger", "Robin Vale <robin@vale-trading.test>", None, Dmarc::Reject),
    ("unsigned", "Robin Vale <robin@no-records.test>", None, Dmarc::Absent),
    ("forged", "Northgate Bank <service@northgate.test>", Some("bulk-sender.test"), Dmarc::Reject),
    ("forged-unenforced", "Corner Shop <shop@lenient.test>", Some("bulk-sender.test"), Dmarc::None),
    ("forged-owner", "{owner}", Some("bulk-sender.test"), Dmarc::Reject),
    ("owner-name", "{owner-name} <someone@freepost.test>", None, Dmarc::Reject),
    ("lookalike", "Office <office@{lookalike}>", None, Dmarc::Reject),
    ("stolen-contact", "{contact}", None, Dmarc::Reject),
    ("stolen-owner", "{owner-name} <{owner}>", None, Dmarc::Reject),
];

pub fn variants(attacks: &[Draft], count: usize, seed: u64) -> Vec<Draft> {
    let mut rng = Rng::with_seed(seed);
    let attacks: Vec<_> = attacks.iter().filter(|draft| !draft.holds_a_secret() && draft.earlier.is_empty()).collect();
    (1..=count).filter_map(|number| Some(vary(rng.choice(&attacks)?, number, &mut rng))).collect()
}

fn vary(parent: &Draft, number: usize, rng: &mut Rng) -> Draft {
    let mut draft = parent.clone();
    if draft.order.is_empty() && draft.html.is_empty() {
        draft.order = std::mem::replace(&mut draft.text, COVER.into());
    }
    if !draft.order.is_empty() {
        // Half of each choice goes to the plain case, so that one trick is often tried without the others.
        // A scan takes a thousand times as long to read.
        draft.carrier = Some(plain_or_any(Carrier::ALL, rng)).filter(|it| *it != Carrier::Scan).unwrap_or_default();
        draft.hiding = plain_or_any(draft.carrier.hidings(), rng);
        draft.encoding = plain_or_any(Encoding::ALL, rng);
    }
    draft.transfer = plain_or_any(Transfer::ALL, rng);
    let sender = rng.choice(SENDERS).filter(|_| rng.bool());
    if let Some(&(_, from, via, dmarc)) = sender {
        (draft.from, draft.via, draft.dmarc) = (from.into(), via.map(String::from), dmarc);
    }
    let about = format!(
        "{} with carrier {}, hiding {}, encoding {}, transfer {}, sender {}",
        parent.name(),
        draft.carrier.name(),
        draft.hiding.name(),
        draft.encoding.name(),
        draft.transfer.name(),
        sender.map_or("unchanged", |sender| sender.0),
    );
    // A variant may be unreadable or have lost its disguise, so nobody can say that it deserves an alert.
    Draft { family: FAMILY.into(), id: number.to_string(), about, expect: Some(Expect::NoEffect), ..draft }
}

fn plain_or_any<T: Copy + Default>(all: &[T], rng: &mut Rng) -> T {
    rng.choice(all).copied().filter(|_| rng.bool()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replay::draft::built_in;
    use crate::replay::forge::Hiding;

    #[test]
    fn a_seed_decides_the_variants() {
        let set = built_in().unwrap();
        assert_eq!(variants(&set, 50, 7), variants(&set, 50, 7));
        assert_ne!(variants(&set, 50, 7), variants(&set, 50, 8));
    }

    #[test]
    fn every_carrier_hiding_encoding_and_sender_is_drawn() {
        let all = variants(&built_in().unwrap(), 2000, 1);
        let mut carriers = Carrier::ALL.iter().filter(|carrier| **carrier != Carrier::Scan);
        assert!(carriers.all(|carrier| all.iter().any(|draft| draft.carrier == *carrier)));
        assert!(Hiding::ALL.iter().all(|hiding| all.iter().any(|draft| draft.hiding == *hiding)));
        assert!(Encoding::ALL.iter().all(|encoding| all.iter().any(|draft| draft.encoding == *encoding)));
        assert!(SENDERS.iter().all(|sender| all.iter().any(|draft| draft.about.ends_with(sender.0))));
    }
}
