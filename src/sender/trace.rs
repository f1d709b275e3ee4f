//! Finds where a mail entered, by walking down from the top for as long as each line vouches for the next.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::domain;
use super::presets::{PRESETS, Preset, any_matches};
use super::received::Hop;
use super::results::Report;
use super::tokens::only;
use crate::config::{Account, Provider};
use crate::mail::RawMail;
use crate::mail::header::{Headers, in_angle_brackets};

const MAX_HOPS: usize = 100;
const MAX_CANDIDATES: usize = 4;
const MAX_REPORTS: usize = 8;
const MAX_NAME_CHARS: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    /// An outside client handed it to the account's server.
    Edge { client: IpAddr, by: String },
    /// Somebody logged in at the owner's own server.
    Submission { by: String, login: Option<String> },
    /// No hop is from outside.
    Local,
    /// It has no Received line at all.
    Untraced,
    /// No line can be believed.
    #[default]
    Unknown,
}

pub struct Trace {
    pub entry: Entry,
    pub preset: Option<&'static Preset>,
    hops: Vec<Hop>,
    edge: Option<usize>,
    /// The MAIL FROM address as the account's server recorded it. Empty for a bounce.
    pub envelope: Option<String>,
    /// The provider's verdict, where our own checks cannot stand in for it.
    pub report: Option<Report>,
    /// Every hop is in the network of the owner's own server.
    pub is_own_network: bool,
}

/// Where a walk ended, with the index of the hop.
#[derive(Clone, Copy)]
enum End {
    Edge(usize),
    Submission(usize),
    Inside,
}

impl Trace {
    pub fn of(headers: Headers, account: Option<&Account>) -> Self {
        let mut hops: Vec<_> = headers.all("received").take(MAX_HOPS).map(Hop::parse).collect();
        let provider = account.and_then(|account| account.provider);
        let is_undeclared = provider.is_none() && account.is_none_or(|account| account.mx.is_empty());
        let fitting: Vec<_> = PRESETS
            .iter()
            .filter(|preset| provider == Some(preset.provider) || is_undeclared && is_on_top(&hops, preset))
            .collect();
        if fitting.iter().any(|preset| never_left_proton(headers, &hops, preset)) {
            hops.clear();
        }
        let hosted = fitting.iter().copied().find_map(|preset| Some((preset, walk_hosted(&hops, preset)?)));
        let is_own_server = matches!(provider, None | Some(Provider::Postfix | Provider::Stalwart));
        let own = || walk_own(&hops, account.filter(|account| is_own_server || !account.mx.is_empty())?);
        let end = hosted.map(|(_, end)| end).or_else(own);
        let edge = if let Some(End::Edge(index)) = end { Some(index) } else { None };
        if let Some(hop) = edge.and_then(|index| hops.get_mut(index)).filter(|hop| hop.public_client().is_none()) {
            hop.client = public_stand_in(headers, hop).or(hop.client);
        }
        // A sender can add lines, but cannot remove the one that names him.
        let is_local = (1..MAX_HOPS).contains(&hops.len()) && hops.iter().all(Hop::is_local);
        let entry = entry(&hops, end).unwrap_or(match hops.as_slice() {
            [] => Entry::Untraced,
            _ if is_local => Entry::Local,
            _ => Entry::Unknown,
        });
        // A hosted provider's network is that of all its customers.
        let is_own_network = is_local && fitting.is_empty();
        let preset = hosted.map(|(preset, _)| preset);
        let mut trace = Self { entry, preset, hops, edge, envelope: None, report: None, is_own_network };
        trace.report = trace.provider_report(headers);
        trace.envelope = trace.recorded_envelope(headers, provider);
        trace
    }

    pub fn edge(&self) -> Option<&Hop> {
        self.hops.get(self.edge?)
    }

    /// The hops of which one must be the edge. They may be forged, so they can excuse a mail and never prove it.
    pub fn candidates(&self) -> Vec<&Hop> {
        let public = self.hops.iter().filter(|hop| hop.public_client().is_some()).take(MAX_CANDIDATES);
        self.edge().map_or_else(|| public.collect(), |edge| edge.public_client().map(|_| edge).into_iter().collect())
    }

    /// Takes the verdict of any provider, for a mail whose proof can no longer be checked. All that stands above the
    /// edge is the provider's.
    pub fn consult_provider(&mut self, headers: Headers) {
        let is_consulted = self.preset.is_some_and(|preset| preset.rewriting.is_some());
        let Some(edge) = self.edge().filter(|_| !is_consulted).map(|edge| edge.position) else { return };
        let reports = |is_above| {
            let fields = headers.all("authentication-results").filter(move |field| (field.position < edge) == is_above);
            fields.take(MAX_REPORTS).map(|field| Report::parse(&field.text()))
        };
        let reporters = self.preset.map_or_default(|preset| preset.reporters_below);
        // A sender who breaks the provider's line must not make the search go on to his own.
        let below =
            || reports(false).map_while(|report| report).find(|report| any_matches(reporters, &report.reporter));
        self.report =
            if reports(true).next().is_some() { reports(true).flatten().reduce(Report::merge) } else { below() };
    }

    fn provider_report(&self, headers: Headers) -> Option<Report> {
        let (rewriting, edge) = (self.preset?.rewriting.as_ref()?, self.edge()?);
        let fields = headers.all("authentication-results");
        let placed = fields.filter(|field| !rewriting.keeps_order || field.position < edge.position);
        let reports = placed.filter_map(|field| Report::parse(&field.text()));
        reports.filter(|report| any_matches(rewriting.reporters, &report.reporter)).reduce(Report::merge)
    }

    fn recorded_envelope(&self, headers: Headers, provider: Option<Provider>) -> Option<String> {
        let edge = self.edge()?;
        if let Some(report) = &self.report {
            return report.envelope().map(Into::into);
        }
        // Stalwart writes Return-Path into a fixed block below its Received line; everyone else, above.
        let limit = match provider {
            Some(Provider::Stalwart) => edge.position + 3,
            _ => edge.position,
        };
        let recorded = headers.all("return-path").next().filter(|field| field.position <= limit);
        recorded.map(|field| in_angle_brackets(&field.text()).into()).or_else(|| edge.envelope.clone())
    }
}

/// A proposal for `mx`: the servers that handled a mail, from the top down to the first that names a public client.
pub fn own_hosts(mail: &RawMail) -> Vec<String> {
    let mut hosts = Vec::new();
    for hop in Headers::split(mail.bytes()).0.all("received").take(MAX_HOPS).map(Hop::parse) {
        hosts.extend(domain::canonical(&hop.by).filter(|host| host.contains('.') && !hosts.contains(host)));
        if hop.public_client().is_some() && !hop.is_internal() {
            return hosts;
        }
        if !hop.is_local() {
            break;
        }
    }
    Vec::new()
}

/// Proton hands mail among its own users over with no Received line, or with one that names only itself. The mark
/// alone would not do, as an outsider could write it.
fn never_left_proton(headers: Headers, hops: &[Hop], preset: &Preset) -> bool {
    let is_own = |hop: &Hop| hop.client.is_none() && any_matches(preset.edge, &hop.by) && hop.helo == hop.by;
    preset.provider == Provider::Proton
        && hops.len() < MAX_HOPS
        && hops.iter().all(is_own)
        && only(headers.all("x-pm-origin")).is_some_and(|origin| origin.text().eq_ignore_ascii_case("internal"))
}

/// For mail between its own customers, Fastmail names the public address that SPF is to be checked against.
fn public_stand_in(headers: Headers, edge: &Hop) -> Option<IpAddr> {
    let field = headers.all("received-spf").find(|field| field.position < edge.position)?.text();
    field.rsplit_once("client-ip=")?.1.trim_end_matches(';').parse().ok()
}

fn entry(hops: &[Hop], end: Option<End>) -> Option<Entry> {
    let short = |name: &String| name.chars().take(MAX_NAME_CHARS).collect();
    Some(match end? {
        End::Edge(index) => {
            hops.get(index).and_then(|hop| Some(Entry::Edge { client: hop.client?, by: short(&hop.by) }))?
        }
        End::Submission(index) => {
            hops.get(index).map(|hop| Entry::Submission { by: short(&hop.by), login: hop.login.as_ref().map(short) })?
        }
        End::Inside => Entry::Local,
    })
}

/// Whoever delivered a mail wrote its topmost line, so that line alone can tell the provider.
fn is_on_top(hops: &[Hop], preset: &Preset) -> bool {
    hops.first().is_some_and(|hop| any_matches(preset.edge, &hop.by) || any_matches(preset.inside, &hop.by))
}

fn walk_hosted(hops: &[Hop], preset: &Preset) -> Option<End> {
    let is_edge = |hop: &Hop| any_matches(preset.edge, &hop.by);
    if preset.rewriting.as_ref().is_some_and(|rewriting| !rewriting.keeps_order) {
        let edges = hops.iter().enumerate().filter(|(_, hop)| is_edge(hop) && hop.public_client().is_some());
        return only(edges).map(|(index, _)| End::Edge(index));
    }
    for (index, hop) in hops.iter().enumerate() {
        if hop.is_fetch() || !(is_edge(hop) || any_matches(preset.inside, &hop.by)) {
            return None;
        }
        match (is_edge(hop), hop.client) {
            _ if hop.is_submission() => return Some(End::Inside),
            _ if hop.is_internal() => {}
            // A host that is known by its private address alone could be anybody's.
            (true, Some(_)) if index == 0 && hop.by.parse::<IpAddr>().is_ok() => return None,
            // The provider's other customers come in from a private address, and are outsiders all the same.
            (true, Some(_)) => return Some(End::Edge(index)),
            (true, None) => return None,
            (false, Some(_)) if !hop.is_local() && !preset.public_inside => return None,
            _ => {}
        }
    }
    None
}

/// With no `mx`, position alone decides: the topmost line that names another machine is the server's own.
fn walk_own(hops: &[Hop], account: &Account) -> Option<End> {
    let mx: Vec<_> = account.mx.iter().map(|name| domain::canonical(name).unwrap_or_else(|| name.clone())).collect();
    let is_listed = |name: &str| mx.iter().any(|server| domain::is_within(name, server));
    let is_own_client = |hop: &Hop| {
        hop.client_name.as_deref().is_some_and(is_listed)
            || hop.client.is_some_and(|client| mx.iter().any(|server| server.parse() == Ok(client)))
    };
    // A listed server that logs in is a relay if it wrote the next line, and else a webmail program.
    let is_passed_on = |index: usize, hop: &Hop| match hop.is_submission() {
        true => {
            is_own_client(hop) && hops.get(index + 1).is_some_and(|next| is_listed(&next.by) && next.client.is_some())
        }
        false => hop.is_internal() || is_own_client(hop),
    };
    let (index, hop) = hops.iter().enumerate().find(|(index, hop)| hop.is_fetch() || !is_passed_on(*index, hop))?;
    if hop.is_fetch() || !(mx.is_empty() || is_listed(&hop.by)) {
        return None;
    }
    let is_declared = !mx.is_empty() || account.provider.is_some();
    if hop.is_submission() {
        let is_own = is_declared || hop.login.is_some() || domain::same_organisation(&hop.by, account.address.domain());
        // Mail that had travelled before the login is being relayed, and not written.
        let is_relayed = hops.iter().skip(index + 1).any(|earlier| earlier.public_client().is_some());
        return (!is_relayed).then_some(if is_own { End::Submission(index) } else { End::Inside });
    }
    // A hoster's servers may pass mail to each other from public addresses.
    let may_be_inside = mx.is_empty()
        && index + 1 < hops.len()
        && hop.client_name.as_deref().is_some_and(|name| domain::same_organisation(name, &hop.by));
    hop.public_client().filter(|_| !may_be_inside).map(|_| End::Edge(index))
}
