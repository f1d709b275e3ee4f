//! Gathers what DNS and the headers have to say about one mail. It decides nothing.

use futures_util::future::join_all;

use super::alias::Alias;
use super::author::{Author, Flaw};
use super::dmarc::{self, Record};
use super::dns::{Dns, Unanswered};
use super::signatures::{Seal, Signature, Signed, Validity};
use super::tokens::only;
use super::trace::{Entry, Trace};
use super::{Check, domain, spf};
use crate::config::Account;
use crate::mail::RawMail;
use crate::mail::domain::list_name;
use crate::mail::header::{Headers, in_angle_brackets};

pub struct Evidence {
    pub author: Author,
    pub alias: Alias,
    pub trace: Trace,
    /// The domain that SPF checked from the edge, and the result.
    pub spf: Option<(String, Check)>,
    /// Whether SPF may have passed for the author at the edge, where that cannot be recomputed.
    pub spf_may_have_passed: Result<bool, Unanswered>,
    /// Whether a record that could have spoken for the author is missing, perhaps through an ad-blocking resolver.
    pub has_dns_gap: bool,
    pub signatures: Vec<Signature>,
    pub dmarc: Result<Option<Record>, Unanswered>,
    /// Checked only if the author's own domain has not signed.
    pub arc: Option<(Check, Vec<Seal>)>,
    /// The topmost Return-Path, whoever wrote it.
    pub return_path: Option<String>,
    pub list_id: Option<String>,
    pub has_list_headers: bool,
    /// Whether the flaw in its headers looks like a trick.
    pub is_ambiguous: bool,
    /// The mail ends within its headers, because the rest was not fetched.
    pub lacks_headers: bool,
    pub is_old: bool,
}

impl Evidence {
    pub async fn gather(mail: &RawMail, account: Option<&Account>, dns: &Dns<'_>) -> Self {
        let (headers, body) = Headers::split(mail.bytes());
        let author = Author::of(mail);
        let author_domain = domain::of(&author.address);
        let trace = Trace::of(headers, account);
        let return_path = headers.all("return-path").next().map(|field| in_angle_brackets(&field.text()).to_owned());
        let signed = async {
            if author.flaw == Some(Flaw::Oversized) {
                return (Vec::new(), None);
            }
            let signed = Signed { mail, headers };
            let signatures = signed.dkim(dns, author_domain).await;
            let is_proven =
                signatures.iter().any(|one| one.validity.check() == Check::Pass && one.domain == author_domain);
            let arc = if is_proven { None } else { Some(signed.arc(dns).await) };
            (signatures, arc)
        };
        let (spf, (signatures, arc), dmarc) =
            tokio::join!(edge_spf(&trace, dns), signed, dmarc::record(dns, author_domain));
        let list_id = only(headers.all("list-id")).and_then(|field| list_name(&field.text()));
        let policies = join_all(author.others.iter().map(|other| dmarc::record(dns, domain::of(other)))).await;
        let is_proof_at_stake =
            !signatures.is_empty() || policies.iter().chain([&dmarc]).any(|record| matches!(record, Ok(Some(_))));
        let mut evidence = Self {
            is_ambiguous: author.flaw.is_some_and(|flaw| flaw.is_ambiguous(is_proof_at_stake)),
            alias: Alias::of(headers, &author),
            author,
            trace,
            spf: spf.as_ref().map(|(name, outcome)| (name.clone(), outcome.check)),
            has_dns_gap: false,
            is_old: mail.is_old(),
            spf_may_have_passed: Ok(false),
            signatures,
            dmarc,
            arc,
            return_path,
            list_id,
            has_list_headers: ["list-id", "list-post", "mailing-list"].iter().any(|name| headers.has(name)),
            lacks_headers: mail.is_cut() && body.is_none_or(<[u8]>::is_empty),
        };
        if evidence.dkim_is(Check::Pass) || evidence.spf_is(Check::Pass) {
            return evidence;
        }
        evidence.has_dns_gap =
            spf.is_some_and(|(_, spf)| spf.has_gap && evidence.spf_is(spf.check)) || evidence.is_key_blocked(dns).await;
        if matches!(dmarc, Ok(Some(_))) {
            evidence.spf_may_have_passed = evidence.try_candidates(dns).await;
        }
        if evidence.is_old || evidence.has_dns_gap || evidence.has_signature(Validity::NoKey) {
            evidence.trace.consult_provider(headers);
        }
        evidence
    }

    pub fn author_domain(&self) -> &str {
        domain::of(&self.author.address)
    }

    /// While the DMARC record is unanswered, only the very same domain is sure to be aligned.
    fn is_aligned(&self, domain: &str, is_strict: fn(&Record) -> bool) -> bool {
        match &self.dmarc {
            Ok(record) if !record.as_ref().is_some_and(is_strict) => {
                domain::same_organisation(domain, self.author_domain())
            }
            _ => !domain.is_empty() && domain == self.author_domain(),
        }
    }

    pub fn aligned_signatures(&self) -> impl Iterator<Item = &Signature> {
        self.signatures.iter().filter(|signature| self.is_aligned(&signature.domain, |record| record.strict_dkim))
    }

    /// Whether an aligned signature has this result.
    pub fn dkim_is(&self, check: Check) -> bool {
        self.aligned_signatures().any(|signature| signature.validity.check() == check)
    }

    /// Whether an aligned signature is in this state.
    pub fn has_signature(&self, validity: Validity) -> bool {
        self.aligned_signatures().any(|signature| signature.validity == validity)
    }

    async fn is_key_blocked(&self, dns: &Dns<'_>) -> bool {
        let Some(keyless) = self.aligned_signatures().find(|one| one.validity == Validity::NoKey) else { return false };
        dns.is_blocked(&format!("{}._domainkey.{}", keyless.selector, keyless.domain)).await
    }

    /// Whether SPF has this result for an aligned domain.
    pub fn spf_is(&self, check: Check) -> bool {
        self.spf
            .as_ref()
            .is_some_and(|(domain, result)| *result == check && self.is_aligned(domain, |record| record.strict_spf))
    }

    /// The domains, aligned or not, for which SPF or a signature has this result.
    pub fn domains_with(&self, check: Check) -> impl Iterator<Item = &str> {
        let signers = self.signatures.iter().map(|signature| (&signature.domain, signature.validity.check()));
        let all = signers.chain(self.spf.iter().map(|(domain, result)| (domain, *result)));
        all.filter(move |(_, result)| *result == check).map(|(domain, _)| domain.as_str())
    }

    /// A mail has failed only if no hop that could be its edge passes.
    async fn try_candidates(&self, dns: &Dns<'_>) -> Result<bool, Unanswered> {
        let envelope = self.trace.envelope.as_deref().or(self.return_path.as_deref());
        // A bounce has no envelope, and its HELO name is often in another of the author's domains.
        let claimed = envelope.filter(|envelope| !envelope.is_empty());
        let Some(identity) = spf::identity(claimed.unwrap_or(&self.author.address), "") else { return Ok(false) };
        let is_settled = self.spf.is_some() && claimed.is_some();
        if is_settled || !self.is_aligned(domain::of(&identity), |record| record.strict_spf) {
            return Ok(false);
        }
        let candidates = self.trace.candidates();
        if candidates.is_empty() {
            let is_tampered = self.trace.entry == Entry::Untraced && self.dkim_is(Check::Fail);
            return Ok(!is_tampered && spf::permits_anyone(dns, domain::of(&identity)).await?);
        }
        let checks =
            candidates.iter().filter_map(|hop| Some(spf::check(dns, hop.public_client()?, &identity, &hop.helo)));
        match join_all(checks).await {
            results if results.iter().any(|spf| spf.check == Check::Pass || spf.has_gap) => Ok(true),
            results if results.iter().any(|spf| spf.check == Check::TempError) => Err(Unanswered),
            _ => Ok(false),
        }
    }
}

async fn edge_spf(trace: &Trace, dns: &Dns<'_>) -> Option<(String, spf::Evaluation)> {
    let edge = trace.edge()?;
    let identity = spf::identity(trace.envelope.as_deref()?, &edge.helo)?;
    Some((domain::of(&identity).into(), spf::check(dns, edge.public_client()?, &identity, &edge.helo).await))
}
