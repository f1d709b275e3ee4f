//! Alias services put an address of their own in From, and name the real sender elsewhere.
//!
//! This reads what the mail claims. Whether the service is believed is for the verdict.

use super::author::{Author, address};
use super::domain;
use super::results::{Report, Testimony};
use super::tokens::tag;
use crate::mail::header::{Headers, in_angle_brackets};

/// The header in which a service names the real sender, and the domains from which it forwards.
const SERVICES: [(&str, &[&str]); 3] = [
    (
        "X-SimpleLogin-Original-From",
        &[
            "simplelogin.co",
            "simplelogin.com",
            "simplelogin.fr",
            "aleeas.com",
            "slmail.me",
            "passmail.net",
            "passmail.com",
        ],
    ),
    ("X-AnonAddy-Original-Sender", &["addy.io", "anonaddy.com", "anonaddy.me", "addymail.com"]),
    ("X-ICLOUD-HME", &["icloud.com"]),
];
/// Anyone can send from iCloud, but not under a longer name than this. Its forwarding addresses are all longer.
const MAX_ICLOUD_NAME: usize = 20;
const MAX_CLAIMS: usize = 6;

#[derive(Default)]
pub struct Alias {
    /// The real sender, unless the claims contradict each other or the service saw a forgery.
    pub real: Option<String>,
    /// Every address that the mail claims to stand for.
    pub claims: Vec<String>,
    /// The domains of the service whose header names the real sender.
    pub service: &'static [&'static str],
}

impl Alias {
    pub fn of(headers: Headers, author: &Author) -> Self {
        let local = author.address.rsplit_once('@').map_or("", |(local, _)| local);
        let (mut claims, mut service) = (Vec::new(), [].as_slice());
        for (name, domains) in SERVICES {
            for field in headers.all(name).take(MAX_CLAIMS) {
                let text = field.text();
                let (is_icloud, before) = (name == "X-ICLOUD-HME", claims.len());
                claims.extend(parse(if is_icloud {
                    tag(&text, "s").unwrap_or_default()
                } else {
                    in_angle_brackets(&text)
                }));
                if claims.len() > before && (!is_icloud || local.len() > MAX_ICLOUD_NAME) {
                    service = domains;
                }
            }
        }
        claims.dedup();
        let (named, spelled) = (in_name(&author.caption).map(|(_, address)| address), in_local_part(local));
        // The real sender chooses the name, so it only settles how the local part is to be read.
        let real = match (claims.as_slice(), &spelled) {
            ([stated], _) => Some(stated.clone()),
            ([], Some(spelled)) => named.clone().filter(|named| flat(named) == flat(spelled)).or(Some(spelled.clone())),
            ([], None) => named.clone(),
            _ => None,
        };
        for claim in named.into_iter().chain(spelled) {
            if !claims.iter().any(|known| flat(known) == flat(&claim)) {
                claims.push(claim);
            }
        }
        claims.truncate(MAX_CLAIMS);
        Self { real: real.filter(|real| !was_refuted(headers, real)), claims, service }
    }
}

/// addy.io forwards a forgery too, and says so.
fn was_refuted(headers: Headers, real: &str) -> bool {
    let reports = headers.all("X-AnonAddy-Authentication-Results").take(MAX_CLAIMS);
    reports
        .filter_map(|field| Report::parse(&field.text()))
        .any(|report| report.testimony(domain::of(real)) == Testimony::Failed)
}

/// Splits `Ann - ann at shop.test`, `Ann 'ann at shop.test'` or `Ann - ann(a)shop.test` into name and address.
pub fn in_name(name: &str) -> Option<(&str, String)> {
    let name = name.trim_matches(|c: char| c.is_whitespace() || "\"'".contains(c));
    let (before, host) = name.rsplit_once(" at ").or_else(|| name.rsplit_once("(a)"))?;
    let (person, local) = before.rsplit_once(" - ").or_else(|| before.rsplit_once(" '")).unwrap_or(("", before));
    Some((person, parse(&format!("{local}@{host}"))?))
}

/// Reads `alias+ann=shop.test`, and `ann_at_shop_test_RANDOM`, in which a dot and an underscore look the same.
fn in_local_part(local: &str) -> Option<String> {
    if let Some((user, host)) = local.split_once('+').and_then(|(_, tag)| tag.rsplit_once('=')) {
        return parse(&format!("{user}@{host}"));
    }
    let (user, host) = local.rsplit_once("_at_")?;
    parse(&format!("{user}@{}", host.rsplit_once('_')?.0).replace('_', "."))
}

fn flat(address: &str) -> String {
    address.replace('_', ".")
}

fn parse(text: &str) -> Option<String> {
    let (local, host) = text.rsplit_once('@')?;
    address(local, host).filter(|_| host.contains('.') && !local.contains([' ', '@']))
}
