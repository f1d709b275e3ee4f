//! From evidence to a standing. Pure.

use super::evidence::Evidence;
use super::results::Testimony;
use super::signatures::Validity;
use super::trace::Entry;
use super::{Check, Relay, Sender, SenderRecord, Standing, Witness, domain};
use crate::config::{Account, Owner, Provider};

pub fn decide(evidence: Evidence, account: Option<&Account>, owner: &Owner) -> Sender {
    let forwarders = account.iter().flat_map(|account| &account.forwarders);
    let forwarders = forwarders.filter_map(|name| domain::canonical(domain::of(name.trim()))).collect();
    let case = Case { evidence: &evidence, forwarders, account, owner };
    let (witness, testimony) = case.testimony().map_or((None, Testimony::Silent), |(who, what)| (Some(who), what));
    let own_finding = case.own_finding();
    let (standing, dmarc) = case.standing(own_finding.max(testimony));
    let needs_witness = testimony > own_finding.max(Testimony::Failed);
    // Mail that had failed before it was forwarded has no excuse in the forwarding.
    let was_refuted = testimony == Testimony::Failed && matches!(witness, Some(Witness::Forwarder(_)));
    let record = SenderRecord {
        real_address: case.real_address(standing),
        own_network: evidence.trace.is_own_network,
        has_travelled: evidence.trace.entry == Entry::Untraced && case.has_travelled(),
        dns_gap: evidence.has_dns_gap,
        standing,
        dmarc,
        entry: case.entry(),
        policy: evidence.dmarc.ok().flatten().map(|record| record.policy),
        witness: witness.filter(|_| needs_witness),
        signed_for_witness: needs_witness && testimony == Testimony::Signed,
        relay: case.relay().filter(|_| !was_refuted),
        list: case.list(Check::Pass),
        awaits_dns: case.awaits_dns(standing),
        foreign_login: case.has_foreign_login(),
        arc: evidence.arc.as_ref().map(|(check, _)| *check).filter(|check| *check != Check::None),
        alias_claims: evidence.alias.claims,
        address: evidence.author.address,
        other_addresses: evidence.author.others,
        flaw: evidence.author.flaw,
        spf: evidence.spf,
        signatures: evidence.signatures,
    };
    Sender { record, caption: evidence.author.caption, is_ambiguous: evidence.is_ambiguous }
}

struct Case<'a> {
    evidence: &'a Evidence,
    forwarders: Vec<String>,
    account: Option<&'a Account>,
    owner: &'a Owner,
}

impl Case<'_> {
    /// What our own checks prove, in the terms of a witness.
    fn own_finding(&self) -> Testimony {
        match (self.evidence.dkim_is(Check::Pass), self.evidence.spf_is(Check::Pass)) {
            (true, _) => Testimony::Signed,
            (false, true) => Testimony::Passed,
            (false, false) => Testimony::Silent,
        }
    }

    /// The standing, and the result of DMARC.
    fn standing(&self, best: Testimony) -> (Standing, Check) {
        let is_sound = self.evidence.author.flaw.is_none();
        let (standing, dmarc) = match (best >= Testimony::Passed, self.evidence.dmarc) {
            (true, _) if !is_sound => (Standing::Unverified, Check::PermError),
            (true, Ok(Some(_))) => (Standing::Verified, Check::Pass),
            (true, Ok(None)) => (Standing::Verified, Check::None),
            (true, Err(_)) => (Standing::Verified, Check::TempError),
            (false, _) if self.is_unanswered() => (Standing::Unverified, Check::TempError),
            (false, Ok(Some(_))) if !self.is_excused(best) => (Standing::Failed, Check::Fail),
            (false, _) => (Standing::Unverified, Check::None),
        };
        (if is_sound && self.is_owner(best == Testimony::Signed) { Standing::Owner } else { standing }, dmarc)
    }

    /// Whether a proof is missing through no fault of the sender.
    fn is_excused(&self, best: Testimony) -> bool {
        let evidence = self.evidence;
        // The key has been withdrawn since, or replaced under the same name.
        let is_outdated =
            evidence.is_old && (evidence.has_signature(Validity::NoKey) || evidence.has_signature(Validity::Mismatch));
        matches!(self.entry(), Entry::Local | Entry::Submission { .. })
            || evidence.lacks_headers
            || evidence.dkim_is(Validity::Cut.check())
            // A signature that matches but does not count is no proof, and no forgery either.
            || evidence.dkim_is(Check::Policy)
            || best == Testimony::Unsure
            || self.is_put_back()
            || best != Testimony::Failed && (evidence.spf_may_have_passed == Ok(true) || evidence.has_dns_gap || is_outdated)
    }

    /// Who wrote to an alias, if the service is proven and one that the owner named, or a known one with its own header.
    fn real_address(&self, standing: Standing) -> Option<String> {
        let (alias, host) = (&self.evidence.alias, self.evidence.author_domain());
        let is_service = self.is_forwarder(host) || alias.service.iter().any(|name| domain::is_within(host, name));
        alias.real.clone().filter(|_| is_service && standing == Standing::Verified)
    }

    /// Proton checks a mail as the alias service's, and then puts the real sender back into From.
    fn is_put_back(&self) -> bool {
        let Evidence { alias, author, trace, .. } = self.evidence;
        let mut services = alias.service.iter().copied().chain(self.forwarders.iter().map(String::as_str));
        alias.real.as_ref() == Some(&author.address)
            && trace.preset.is_some_and(|preset| preset.provider == Provider::Proton)
            && trace
                .report
                .as_ref()
                .is_some_and(|report| services.any(|name| report.testimony(name) >= Testimony::Passed))
    }

    /// Whether a later answer could prove the author, the owner or the list.
    fn awaits_dns(&self, standing: Standing) -> bool {
        let could_rise = match standing {
            Standing::Owner => false,
            Standing::Verified => self.claims_owner(),
            Standing::Unverified | Standing::Failed => {
                self.entry() != Entry::Local && self.evidence.author.flaw.is_none()
            }
        };
        could_rise && self.is_unanswered() || self.list(Check::Pass).is_none() && self.list(Check::TempError).is_some()
    }

    fn claims_owner(&self) -> bool {
        self.owner.addresses().any(|address| address.eq_ignore_ascii_case(&self.evidence.author.address))
    }

    /// A server signs for all its users alike, so a login that is not the owner's outweighs a signature.
    fn is_owner(&self, is_signed: bool) -> bool {
        let is_submitted = matches!(self.evidence.trace.entry, Entry::Submission { .. });
        self.claims_owner() && (is_signed || is_submitted) && !self.has_foreign_login()
    }

    /// Whether the edge names a login that is neither the author's nor the owner's.
    fn has_foreign_login(&self) -> bool {
        let Entry::Submission { login: Some(login), .. } = &self.evidence.trace.entry else { return false };
        let logs_in = |address: &str| {
            let user = self
                .account
                .filter(|account| account.address.as_str() == address)
                .and_then(|account| account.user.as_ref());
            address == login
                || address.rsplit_once('@').is_some_and(|(local_part, _)| local_part == login)
                || user.is_some_and(|user| user.eq_ignore_ascii_case(login))
        };
        !logs_in(&self.evidence.author.address) && !self.owner.addresses().any(logs_in)
    }

    /// A mail without Received lines was put into the mailbox by its user, unless it bears marks of a journey.
    fn entry(&self) -> Entry {
        let evidence = self.evidence;
        let is_own = self.claims_owner()
            || self.account.is_some_and(|account| account.address.as_str() == evidence.author.address);
        match &evidence.trace.entry {
            Entry::Untraced if is_own && !self.has_travelled() => Entry::Local,
            entry => entry.clone(),
        }
    }

    fn has_travelled(&self) -> bool {
        let evidence = self.evidence;
        let is_foreign =
            |path: &String| !domain::same_organisation(&domain::of(path).to_lowercase(), evidence.author_domain());
        evidence.dkim_is(Check::Fail) || evidence.return_path.as_ref().is_some_and(is_foreign)
    }

    fn is_forwarder(&self, name: &str) -> bool {
        self.forwarders.iter().any(|forwarder| domain::is_within(name, forwarder))
    }

    fn is_believed_sealer(&self, name: &str) -> bool {
        self.is_forwarder(name) || self.evidence.trace.preset.is_some_and(|preset| preset.sealer == Some(name))
    }

    /// Whether a lookup failed that could have spoken for the author. Those of other domains cannot stall a mail.
    fn is_unanswered(&self) -> bool {
        let evidence = self.evidence;
        let awaits_seal = matches!(&evidence.arc, Some((Check::TempError, seals))
            if seals.iter().all(|seal| self.is_believed_sealer(&seal.domain)));
        evidence.dmarc.is_err()
            || evidence.dkim_is(Check::TempError)
            || evidence.spf_is(Check::TempError)
            || evidence.spf_may_have_passed.is_err()
            || awaits_seal
    }

    /// What somebody who is believed saw before the mail was changed.
    fn testimony(&self) -> Option<(Witness, Testimony)> {
        let author_domain = self.evidence.author_domain();
        let of_provider =
            self.evidence.trace.report.iter().map(|report| (Witness::Provider, report.testimony(author_domain)));
        let seals = match &self.evidence.arc {
            Some((Check::Pass, seals)) => seals.as_slice(),
            _ => &[],
        };
        // A stranger's seal ends the run, as he could have changed the mail. The provider's seals above the edge
        // describe the hop that our own, stricter checks have judged.
        let edge = self.evidence.trace.edge().map(|edge| edge.position);
        let of_forwarders = seals
            .iter()
            .take_while(|seal| self.is_believed_sealer(&seal.domain))
            .filter(|seal| edge.is_none_or(|edge| seal.position > edge))
            .filter_map(|seal| {
                Some((Witness::Forwarder(seal.domain.clone()), seal.report.as_ref()?.testimony(author_domain)))
            });
        // Of equals the last is taken, which is the one who stood nearest to the author.
        of_provider.chain(of_forwarders).max_by_key(|(_, testimony)| *testimony)
    }

    /// The List-Id, if SPF or a signature over it has this result for the list's own domain.
    fn list(&self, check: Check) -> Option<String> {
        let evidence = self.evidence;
        let list = evidence.list_id.as_ref().filter(|_| evidence.author.flaw.is_none())?;
        let signers = evidence.signatures.iter().filter(|one| one.covers_list_id && one.validity.check() == check);
        let servers = evidence.spf.iter().filter(|(_, result)| *result == check).map(|(domain, _)| domain);
        let mut domains = signers.map(|signature| &signature.domain).chain(servers);
        domains.any(|domain| domain::same_organisation(domain, list)).then(|| list.clone())
    }

    /// Who passed the mail on. Headers alone do not show that: some domain has to answer for it.
    fn relay(&self) -> Option<Relay> {
        let evidence = self.evidence;
        let edge = evidence.trace.edge();
        let sealer = match &evidence.arc {
            Some((Check::Pass, seals)) => {
                seals.iter().find(|seal| edge.is_none_or(|edge| seal.position > edge.position))
            }
            _ => None,
        };
        let names = edge
            .and_then(|edge| edge.client_name.as_deref())
            .into_iter()
            .chain(sealer.map(|seal| seal.domain.as_str()));
        let is_declared = names.chain(evidence.domains_with(Check::Pass)).any(|name| self.is_forwarder(name));
        let has_sponsor = edge.is_none()
            || evidence.domains_with(Check::Pass).chain(evidence.domains_with(Check::TempError)).next().is_some();
        // The Sender Rewriting Scheme, and Gmail's form of it.
        let envelope = evidence.trace.envelope.as_ref().or(evidence.return_path.as_ref());
        let is_rewritten = envelope.map(|path| path.to_ascii_lowercase()).is_some_and(|path| {
            path.starts_with("srs0") || path.starts_with("srs1") || path.contains("+srs=") || path.contains("+caf_=")
        });
        let relay = if evidence.has_list_headers { Relay::List } else { Relay::Forwarder };
        (is_declared || has_sponsor && (evidence.has_list_headers || is_rewritten)).then_some(relay)
    }
}
