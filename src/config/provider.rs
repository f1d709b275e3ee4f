//! The providers that have a preset, and how to connect to each.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Gmail,
    #[serde(alias = "microsoft", alias = "m365")]
    Outlook,
    Gmx,
    #[serde(rename = "web.de", alias = "webde")]
    WebDe,
    Fastmail,
    Icloud,
    Yahoo,
    #[serde(alias = "proton-bridge")]
    Proton,
    #[serde(rename = "mailbox.org", alias = "mailbox")]
    MailboxOrg,
    Posteo,
    #[serde(alias = "dovecot", alias = "mailcow")]
    Postfix,
    Stalwart,
}

/// How to reach a hosted provider. An owner's own server has no preset.
#[derive(Debug)]
pub struct Preset {
    pub provider: Provider,
    /// Address domains from which the provider is guessed, between spaces.
    domains: &'static str,
    pub imap: &'static str,
    smtp: &'static str,
    /// Watched beside INBOX, where the account has them.
    pub more_folders: &'static [&'static str],
    /// What to do when the login is refused.
    pub login_hint: &'static str,
    pub oauth: Option<OAuthPreset>,
}

#[derive(Debug)]
pub struct OAuthPreset {
    pub auth_url: &'static str,
    pub token_url: &'static str,
    pub device_url: Option<&'static str>,
    pub scopes: &'static [&'static str],
}

const APP_PASSWORD: &str = "It takes an app password, which you create in the account's security settings.";
const SWITCH_ON: &str = "Switch on POP3/IMAP access in the webmail's settings first.";

const PRESETS: &[Preset] = &[
    Preset {
        provider: Provider::Gmail,
        domains: "gmail.com googlemail.com",
        imap: "imaps://imap.gmail.com:993",
        smtp: "smtps://smtp.gmail.com:465",
        // "All Mail" under any of its translations: filters can make mail skip the inbox.
        more_folders: &["\\All"],
        login_hint: APP_PASSWORD,
        // Google's device flow does not grant the mail scope. Without the query it hands out no refresh token.
        oauth: Some(OAuthPreset {
            auth_url: "https://accounts.google.com/o/oauth2/v2/auth?access_type=offline&prompt=consent",
            token_url: "https://oauth2.googleapis.com/token",
            device_url: None,
            scopes: &["https://mail.google.com/"],
        }),
    },
    Preset {
        provider: Provider::Outlook,
        domains: "outlook.com outlook.de outlook.fr outlook.es outlook.it hotmail.com hotmail.de hotmail.co.uk \
                  hotmail.fr hotmail.it hotmail.es live.com live.de live.co.uk live.fr live.nl msn.com",
        imap: "imaps://outlook.office365.com:993",
        smtp: "smtp://smtp-mail.outlook.com:587",
        more_folders: &[],
        login_hint: "It takes OAuth2 only: add [account.oauth] with your `client_id`, and run `mailmoat login`.",
        oauth: Some(OAuthPreset {
            auth_url: "https://login.microsoftonline.com/common/oauth2/v2.0/authorize",
            token_url: "https://login.microsoftonline.com/common/oauth2/v2.0/token",
            device_url: Some("https://login.microsoftonline.com/common/oauth2/v2.0/devicecode"),
            scopes: &[
                "https://outlook.office.com/IMAP.AccessAsUser.All",
                "https://outlook.office.com/SMTP.Send",
                "offline_access",
            ],
        }),
    },
    Preset::plain(
        Provider::Gmx,
        "gmx.net gmx.de gmx.at gmx.ch",
        ["imaps://imap.gmx.net:993", "smtps://mail.gmx.net:465"],
        SWITCH_ON,
    ),
    Preset {
        // Mail from strangers may be filed there.
        more_folders: &["Unbekannt"],
        ..Preset::plain(Provider::WebDe, "web.de", ["imaps://imap.web.de:993", "smtps://smtp.web.de:465"], SWITCH_ON)
    },
    Preset::plain(
        Provider::Fastmail,
        "fastmail.com fastmail.fm",
        ["imaps://imap.fastmail.com:993", "smtps://smtp.fastmail.com:465"],
        APP_PASSWORD,
    ),
    Preset::plain(
        Provider::Icloud,
        "icloud.com me.com mac.com",
        ["imaps://imap.mail.me.com:993", "smtp://smtp.mail.me.com:587"],
        APP_PASSWORD,
    ),
    Preset::plain(
        Provider::Yahoo,
        "yahoo.com yahoo.de yahoo.co.uk yahoo.fr yahoo.it yahoo.es yahoo.ca ymail.com rocketmail.com",
        ["imaps://imap.mail.yahoo.com:993", "smtps://smtp.mail.yahoo.com:465"],
        APP_PASSWORD,
    ),
    Preset::plain(
        Provider::Proton,
        "proton.me protonmail.com protonmail.ch pm.me",
        ["imap://127.0.0.1:1143", "smtp://127.0.0.1:1025"],
        "It takes the password that Proton Bridge shows, not the account's own.",
    ),
    Preset::plain(
        Provider::MailboxOrg,
        "mailbox.org",
        ["imaps://imap.mailbox.org:993", "smtps://smtp.mailbox.org:465"],
        "With two-factor login it takes an app password.",
    ),
    Preset::plain(
        Provider::Posteo,
        "posteo.de posteo.net posteo.org posteo.eu posteo.at posteo.ch",
        ["imaps://posteo.de:993", "smtps://posteo.de:465"],
        "Access by mail programs must be allowed in the account's settings.",
    ),
];

impl Preset {
    const fn plain(
        provider: Provider,
        domains: &'static str,
        [imap, smtp]: [&'static str; 2],
        login_hint: &'static str,
    ) -> Self {
        Self { provider, domains, imap, smtp, more_folders: &[], login_hint, oauth: None }
    }

    fn owns(&self, domain: &str) -> bool {
        self.domains.split(' ').any(|own| own == domain)
    }

    /// The SMTP server for an address in `domain`.
    pub fn smtp(&self, domain: &str) -> &'static str {
        match self.provider {
            Provider::Outlook if !self.owns(domain) => "smtp://smtp.office365.com:587",
            _ => self.smtp,
        }
    }
}

impl Provider {
    pub fn preset(self) -> Option<&'static Preset> {
        PRESETS.iter().find(|preset| preset.provider == self)
    }

    /// The IMAP host decides where there is one: a Gmail address may well be read from a server at home.
    pub fn guess(domain: &str, imap_host: Option<&str>) -> Option<Self> {
        let fits = |preset: &&Preset| match imap_host {
            None => preset.owns(domain),
            // Loopback alone says nothing.
            Some(host) => {
                preset.imap.contains(&format!("//{host}:")) && (preset.provider != Self::Proton || preset.owns(domain))
            }
        };
        PRESETS.iter().find(fits).map(|preset| preset.provider)
    }
}
