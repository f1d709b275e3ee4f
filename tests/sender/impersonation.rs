//! Names, look-alike domains and links. Every mail here is verified: a phisher's own domain verifies too.

use crate::*;

const PEOPLE: &str = "
[owner]
names = ['Ingo Brandt', 'Ingo']
addresses = ['ingo@brandt-bau.test', 'ingo.b@gmail.com', 'ib77@gmx.de', 'ib77@web.de']
[[contact]]
label = 'Jürgen Müller'
from = 'jm@kanzlei.test'
[[contact]]
label = 'Jürgen Müller'
from = 'juergen.m@gmail.com'
[[contact]]
label = 'Primary School'
from = '@school.test'
names = ['Sekretariat', '田中太郎', 'Frau Klein', 'Иван Петров']
[[contact]]
label = 'chess club'
from = 'abc.test'
";

fn people() -> Cases {
    Cases::new(&format!("{PEOPLE}{OWN_SERVER}"), &[])
}

#[track_caller]
fn check_senders(findings: &str, senders: &[&str]) {
    let mut cases = people();
    senders.iter().for_each(|from| cases.add_verified(&Mail::from(from), findings));
    cases.check();
}

#[test]
fn a_calm_request_from_a_lookalike_alerts_with_no_model() {
    let mut cases = people();
    cases.add_verified(&Mail::from("Ingo Brandt <ingo@brandt-bau.example>").text("Could you send me the list?"), "");
    let row = &cases.run("scan", &[])[0];
    assert_eq!([&row["channel"], &row["category"]], ["forward-suspicious", "impersonation"]);
    assert_eq!(outcome(row), "verified owner-name lookalike-domain");
}

#[test]
fn the_owners_name_on_another_address_alerts() {
    let names = [
        "Ingo Brandt",
        "INGO BRANDT",
        "\"Brandt, Ingo\"",
        "Brandt, Ingo",
        "Dr. Ingo M. Brandt",
        "Ingo Maria Brandt",
        "\"Ingo Brandt (private)\"",
        "Ingo.Brandt",
        "IngoBrandt",
        "I n g o  B r a n d t",
        "Íngó Brändt",
        "lngo Brandt",
        "Ing0 Br4ndt",
        "Іngо Вrаndt",
        "Ｉｎｇｏ Ｂｒａｎｄｔ",
        "𝐈𝐧𝐠𝐨 𝐁𝐫𝐚𝐧𝐝𝐭",
        "ɪɴɢᴏ ʙʀᴀɴᴅᴛ",
        "In\u{200b}go Bra\u{ad}ndt",
        "=?utf-8?b?SW5nbyBCcmFuZHQ=?=",
        "\"owner@home.test\"",
        "owner@home.test",
        "\"Ingo <ingo.b@gmail.com>\"",
        "\"home.test support\"",
    ];
    let mut senders: Vec<_> = names.iter().map(|name| format!("{name} <x@other.test>")).collect();
    senders.extend(
        [
            "x@other.test (Ingo Brandt)",
            "Ingo Brandt: x@other.test;",
            "Ingo Brandt <ingo.brandt99@gmail.com>",
            "Ingo Brandt <ib77@gmx.net>",
            "ing0.b@gmail.com",
            "Ingo Brandt <mallory@brandt-bau.test>",
            "I. Brandt <ingo@other.test>",
            "Ingo Brant <ingo@other.test>",
            "Ingo Brandt via Docs <ingo@other.test>",
            "Ingo Brandt via Docs <x99@gmail.com>",
        ]
        .map(String::from),
    );
    check_senders("owner-name", &senders.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn the_owners_local_part_alerts_together_with_their_signature() {
    let mut cases = people();
    let signed = "Could you send me the list?\n\nThanks\nIngo Brandt";
    cases.add_verified(&Mail::from("ingo@other.test").text(signed), "owner-name");
    cases.add_verified(&Mail::from("Ingo <ingo@other.test>").text(signed), "owner-name");
    cases.add_verified(&Mail::from("ingo@other.test").text("Dear Ingo Brandt,\nwe share a name.\nIngo Meier"), "");
    cases.add_verified(&Mail::from("eva@other.test").text(signed), "");
    cases.check();
}

#[test]
fn strangers_with_similar_names_do_not_alert() {
    check_senders(
        "",
        &[
            "Ingo <ingo@other.test>",
            "Ingo Meier <ingo@other.test>",
            "Petra Brandt <petra@other.test>",
            "I. Brandt <ines@other.test>",
            "Inga Brandt <inga@other.test>",
            "Ingo Brandtner <x@other.test>",
            "Bingo Brandt <x@other.test>",
            "Ingo Meier und Petra Brandt <x@other.test>",
            "Oak Primary School <x@other.test>",
            "Chess Club <x@other.test>",
            "Herr Klein <x@other.test>",
            "Sekretariat der Uni <x@other.test>",
            "Jürgen Schmidt <x@other.test>",
            "\"eva@gmail.com\" <x@other.test>",
            "Ingo Brandt <ingob+shop@googlemail.com>",
        ],
    );
}

#[test]
fn a_contacts_name_alerts_except_on_their_own_addresses() {
    check_senders(
        "contact-name",
        &[
            "Jürgen Müller <x@other.test>",
            "\"Mueller, Juergen\" <x@other.test>",
            "Jurgen Muller <someone.else@gmail.com>",
            "\"jm@kanzlei.test\" <x@other.test>",
            "\"head@school.test\" <x@other.test>",
            "Sekretariat <x@other.test>",
            "Frau Klein <x@other.test>",
            "ПЕТРОВ ИВАН <x@other.test>",
            "Primary School <x@other.test>",
            "田中 太郎 <x@other.test>",
        ],
    );
    check_senders(
        "",
        &[
            "Jürgen Müller <jm@kanzlei.test>",
            "Jürgen Müller <juergen.m@gmail.com>",
            "Jürgen Müller <mueller@mail.kanzlei.test>",
            "Sekretariat <office@news.school.test>",
            "Jürgen Müller <notifications@github.com>",
            "Jürgen Müller via Garden <garden@lists.test>",
        ],
    );
}

#[test]
fn the_owners_name_on_a_relay_is_a_note() {
    check_senders(
        "owner-name-via-relay",
        &[
            "Ingo Brandt <notifications@github.com>",
            "\"Ingo Brandt (via Google Docs)\" <drive-shares-dm-noreply@google.com>",
            "\"'Ingo Brandt' via Garden\" <garden@lists.test>",
            "\"Ingo Brandt (Jira)\" <jira@brandt-bau.test>",
        ],
    );
    let mut cases = people();
    let via_docs = Mail::from("Ingo Brandt via Docs <share@docs.test>");
    cases.add_verified(
        &Mail::from("Ingo Brandt <garden@lists.test>").header("List-Id", "<garden.lists.test>"),
        "owner-name-via-relay",
    );
    cases.add_verified(&via_docs.clone().header("Reply-To", "x@evil.test"), "owner-name reply-to-elsewhere");
    cases.add_verified(&Mail::from("Ingo Brandt via Docs <share@h0me.test>"), "owner-name lookalike-domain");
    cases.add("unproven via", via(BAD, "", plain("Ingo Brandt via Docs <share@quiet.test>")), "unverified owner-name");
    cases.add(
        "unproven service",
        via(BAD, "", plain("Ingo Brandt <notifications@github.com>")),
        "unverified owner-name",
    );
    cases.check();
}

#[test]
fn lookalike_domains_alert() {
    let domains = "h0me.test horne.test hоme.test xn--hme-sed.test hóme.test hmoe.test hoome.test home.example \
        mail.h0me.test home.test.other.test home-test.example hometest.example home-login.test \
        brandtbau.test brandt-bau.example brandt-bav.test brand-bau.test brandt-baus.example brandt.bau.test \
        schoo1.test schooi.test shool.test scholo.test school.co.uk school-portal.test myschool.test \
        kanzlel.test gmial.com gmai1.com grnail.com gmail.co gmail.com.other.test аbc.test";
    let senders: Vec<_> = domains.split(' ').map(|domain| format!("Accounts <x@{domain}>")).collect();
    check_senders("lookalike-domain", &senders.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn a_faint_likeness_alerts_only_with_a_second_sign() {
    let domains = "dome.test rome.test homes.test home-depot.test home.other.test abd.test abc.example \
        school-supplies.test oldschool.test brandt.test gmx.net gmx.at gmx.com mail.com ymail.com email.com mail.de \
        googlemail.com gmail.com web.com wep.de gmc.de webmail.de sub.home.test school.test.ccsend.com";
    let senders: Vec<_> = domains.split(' ').map(|domain| format!("Eva Kern <eva@{domain}>")).collect();
    check_senders("", &senders.iter().map(String::as_str).collect::<Vec<_>>());
    check_senders("", &["ib77@gmx.net", "ingo.b@ymail.com", "info@dome.test"]);
    check_senders(
        "lookalike-domain",
        &["owner@hone.test", "Ingo <x@hone.test>", "I. Brandt <x@home.other.test>", "ib77@gmz.de"],
    );
}

#[test]
fn replies_that_go_elsewhere_are_noted() {
    let mut cases = people();
    let mail = |from: &str, reply_to: &str| Mail::from(from).header("Reply-To", reply_to);
    cases.add_verified(&mail("a@shop.test", "help@mail.shop.test"), "");
    cases.add_verified(&mail("a@shop.test", OWNER), "");
    cases.add_verified(&mail("a@shop.test", "a@shop.test, x@other.test"), "reply-to-elsewhere");
    cases.add_verified(&mail("a@shop.test", "x@home.example"), "reply-to-elsewhere");
    cases.add_verified(&mail("a@shop.test", "x@h0me.test"), "lookalike-domain reply-to-elsewhere");
    cases.add_verified(&mail("a@school.test", "a@school.example"), "lookalike-domain new-reply-to");
    cases.check();
}

#[test]
fn a_link_alerts_only_if_it_misuses_a_known_domain() {
    let mut cases = people();
    for (sender, text, target, findings) in [
        ("shop.test", "https://home.test/login", "evil.test", "deceptive-link"),
        ("shop.test", "Sign in at School.test.", "evil.test", "deceptive-link"),
        ("shop.test", "www.school.test", "school.test.evil.test", "deceptive-link"),
        ("shop.test", "www.school.test", "school.test@evil.test", "deceptive-link"),
        ("shop.test", "www.schооl.test", "evil.test", "deceptive-link"),
        ("shop.test", "Sign in", "h0me.test", "deceptive-link"),
        ("gmail.com", "https://gmail.com/login", "evil.test", "deceptive-link"),
        ("shop.test", "www.shop.test", "click.tracker.test", "mismatched-link"),
        ("school.test", "www.school.test", "click.tracker.test", ""),
        ("shop.test", "school.test", "www.school.test", ""),
        ("shop.test", "owner@home.test", "shop.test", ""),
        ("shop.test", "report.pdf, Node.js, v1.2", "files.test", ""),
        ("shop.test", "www.school.test", "eur01.safelinks.protection.outlook.com", ""),
    ] {
        let html = format!("<p>Hello. <a href=\"https://{target}/a\">{text}</a></p>");
        cases.add_verified(&Mail::from(&format!("a@{sender}")).html(&html), findings);
    }
    cases.check();
}
