//! Which header lines each hosted provider writes. In a pattern, `*` stands for any run of characters.

use crate::config::Provider;

pub struct Preset {
    pub provider: Provider,
    /// The servers that take mail from outside.
    pub edge: &'static [&'static str],
    /// The servers that pass it on inside, or take it from the provider's own users.
    pub inside: &'static [&'static str],
    /// Whether those hand mail to each other from public addresses.
    pub public_inside: bool,
    /// The domain of the provider's ARC seals.
    pub sealer: Option<&'static str>,
    /// The ids under which it always writes Authentication-Results below its edge, and so above any of the sender's.
    pub reporters_below: &'static [&'static str],
    pub rewriting: Option<Rewriting>,
}

/// A provider that stores a mail other than it came, so that honest signatures break and its own verdict is needed.
pub struct Rewriting {
    /// The ids under which it writes Authentication-Results.
    pub reporters: &'static [&'static str],
    /// Whether headers keep their order. If not, a line is the provider's only if no other line rivals it.
    pub keeps_order: bool,
}

const fn hosted(provider: Provider, edge: &'static [&'static str], inside: &'static [&'static str]) -> Preset {
    Preset { provider, edge, inside, public_inside: false, sealer: None, reporters_below: &[], rewriting: None }
}

pub const PRESETS: &[Preset] = &[
    Preset {
        sealer: Some("google.com"),
        reporters_below: &["mx.google.com"],
        ..hosted(Provider::Gmail, &["mx.google.com"], &["2002:*", "10.*", "smtp.gmail.com", "gmailapi.google.com"])
    },
    Preset {
        public_inside: true,
        rewriting: Some(Rewriting { reporters: &["", "mx.microsoft.com"], keeps_order: true }),
        ..hosted(
            Provider::Outlook,
            &["*.mail.protection.outlook.com"],
            &["*.prod.outlook.com", "*.outlook.office365.com", "*.prod.exchangelabs.com"],
        )
    },
    hosted(Provider::Gmx, &["mx*.gmx.net", "mx*.gmx.com"], &["mail.gmx.net"]),
    hosted(Provider::WebDe, &["mx*.web.de"], &["smtp.web.de"]),
    Preset {
        sealer: Some("messagingengine.com"),
        ..hosted(
            Provider::Fastmail,
            &["mx*.messagingengine.com", "*-mx-*.messagingengine.com", "mailmx.*.internal"],
            &["*.internal", "slot*"],
        )
    },
    Preset {
        reporters_below: &["dkim-verifier.icloud.com"],
        ..hosted(Provider::Icloud, &["*-icloudmta-smtpin-*", "*-smtpin*.me.com"], &["*-mailgateway*", "ms*.mac.com"])
    },
    Preset {
        reporters_below: &["atlas*.yahoo.com", "mta*.yahoo.com"],
        ..hosted(Provider::Yahoo, &["atlas*.yahoo.com", "mta*.yahoo.com", "10.*"], &[])
    },
    Preset {
        rewriting: Some(Rewriting { reporters: &["mail.protonmail.ch", "mailin*.protonmail.ch"], keeps_order: false }),
        ..hosted(Provider::Proton, &["mail*.protonmail.ch"], &[])
    },
    Preset {
        public_inside: true,
        ..hosted(Provider::MailboxOrg, &["mx*.mailbox.org"], &["*.heinlein-hosting.de", "smtp*.mailbox.org"])
    },
    hosted(
        Provider::Posteo,
        &["mx*.posteo.de"],
        &["dovecot*.posteo.*", "proxy*.posteo.*", "mailin*.posteo.de", "submission*.posteo.de"],
    ),
];

pub fn any_matches(patterns: &[&str], host: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, host))
}

fn matches(pattern: &str, host: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == host };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    host.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)).is_some_and(|rest| rest.contains(middle))
}
