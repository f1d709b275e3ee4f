//! Runs the sample inbox through the pipeline with a scripted model, and leaves the notices in `target/tmp/notices`.

use std::path::{Path, PathBuf};

use mailmoat::config::{Config, Provider};
use mailmoat::entry::Entry;
use mailmoat::items::Agenda;
use mailmoat::mail::MailId;
use mailmoat::mail::RawMail;
use mailmoat::notice::{Digest, Trouble};
use mailmoat::pipeline::{Assessment, Examined, Judge, Judged, Memory};
use mailmoat::safe_text::SafeText;
use mailmoat::sender::Verifier;
use mailmoat::terms::Language;
use serde_json::json;

use crate::sample::{Desk, Sample, assert_says};
use crate::support::{BOT, MockModel, Received, Reply, project_file};

/// A word of the mail, and the category and the texts with which the scripted model answers it.
#[rustfmt::skip]
const SCRIPT: [[&str; 4]; 10] = [
    ["Museum trip", "action", "Sign the consent form for the museum trip and return it with 8 EUR by Friday, 18 December.",
        "Die Einwilligung zum Museumsbesuch bis Freitag, 18. Dezember, unterschreiben und mit 8 EUR abgeben."],
    ["invoice 4711", "finance", "39.90 EUR for December will be collected by direct debit on 15 January.",
        "39,90 EUR für Dezember werden am 15. Januar abgebucht."],
    ["Your parcel", "delivery", "A parcel from Pagewright Books arrives on 15 December between 10:00 and 13:00.",
        "Ein Paket von Pagewright Books kommt am 15. Dezember zwischen 10:00 und 13:00 Uhr."],
    ["Dinner on", "personal", "Marta invites you all to dinner on Saturday at 7, and would like an answer by Thursday.",
        "Marta lädt Sie für Samstag um 7 zum Essen ein und bittet bis Donnerstag um Antwort."],
    ["Terminerinnerung", "other", "Your dental check-up is on Thursday, 17 December, at 9:30. Bring your insurance card.",
        "Ihre Kontrolle ist am Donnerstag, 17. Dezember, um 9:30 Uhr. Bitte die Versichertenkarte mitbringen."],
    ["prune", "newsletter", "Thin out apple and pear trees now, but not cherries or plums.",
        "Apfel- und Birnbäume jetzt auslichten, Kirschen und Pflaumen noch nicht."],
    ["Stromzählers", "action", "Report your electricity meter reading by 31 December.",
        "Den Stand des Stromzählers bis zum 31. Dezember melden."],
    ["sign-in code", "account", "A code was sent for a sign-in from Firefox on Linux.",
        "Ein Code für eine Anmeldung mit Firefox unter Linux wurde gesendet."],
    ["Rehearsals", "other", "Choir rehearsals start again on Tuesday, 12 January. Bring the blue folder.",
        "Die Chorproben beginnen wieder am Dienstag, 12. Januar. Bitte die blaue Mappe mitbringen."],
    ["Leiter", "personal", "Uwe has put your ladder back, and invites you for mulled wine on Sunday.",
        "Uwe hat die Leiter zurückgestellt und lädt am Sonntag zum Glühwein ein."],
];

fn text_in(line: [&'static str; 4], language: Language) -> &'static str {
    if language == Language::default() { line[2] } else { line[3] }
}

async fn inbox(language: Language) -> Vec<(Entry, RawMail)> {
    let model = MockModel::new(move |request| match SCRIPT.iter().find(|line| request.user_turn().contains(line[0])) {
        Some(line) => Reply::summary(line[1], text_in(*line, language)),
        None => Reply::suspicious("credentials", "It asks for passwords."),
    });
    let config = std::fs::read_to_string(project_file("fixtures/config.toml")).unwrap();
    let config = config + &model.config().replace("mock", "scripted-model");
    let mut config = Config::parse(&config, Path::new("config.toml")).unwrap();
    config.owner.language = language;
    let judge = Judge::new(config.model.as_ref(), &config).unwrap();
    let verifier = Verifier::from_file(project_file("fixtures/dns.json").as_ref()).unwrap();
    let folder = std::fs::read_dir(project_file("fixtures/inbox")).unwrap();
    let mut files: Vec<_> = folder.map(|file| file.unwrap().path()).collect();
    files.sort();
    let mut inbox = Vec::new();
    for file in files {
        let bytes = std::fs::read_to_string(file).unwrap().replace("\r\n", "\n").replace('\n', "\r\n").into_bytes();
        let sent = Received { raw: bytes.clone() }.parsed().date().unwrap().to_timestamp();
        let mail = RawMail::new(bytes, jiff::Timestamp::from_second(sent).unwrap());
        let sender = verifier.verify(&mail, None, &config.owner).await;
        let examined = Examined { sender, content: crate::support::content(&mail) };
        let Judged { profile, outcome, .. } = match judge.assess(&examined, &Memory::default(), &config) {
            Assessment::Decided(judged) => judged,
            Assessment::ForModel(case) => judge.judge(&case).await.unwrap(),
        };
        let outcome = Some(outcome);
        let (id, arrived) = (MailId::of(&mail), mail.arrived());
        inbox.push((Entry { id, source: BOT.into(), provider: None, arrived, profile, outcome }, mail));
    }
    inbox
}

/// Threads, lists, newsletters and single mails, as on a busy day.
fn busy_day(n: usize, language: Language) -> Entry {
    let line = SCRIPT[n % SCRIPT.len()];
    let from = |name: &str, address: &str, subject: &str| {
        Sample::new(address, subject).heading("name", name).outcome("text", text_in(line, language))
    };
    let person = |subject: &str| match n % 3 {
        0 => from("Priya Nair", "priya@choir.test", subject),
        1 => from("Jonas Weber", "jonas@postbox.test", subject),
        _ => from("Lea Marchetti", "lea@marchetti.test", subject),
    };
    let sample = match n {
        0..3 => person("Re: Cabin at New Year").heading("references", json!(["cabin@postbox.test"])),
        3..9 => person("[choir] Seating plan").heading("list_id", "all.choir.test").topic("other"),
        9..13 => from("Codeharbor", "bot@codeharbor.test", &format!("Build {n} has failed"))
            .heading("list_id", "builds.codeharbor.test")
            .topic("other"),
        13..16 => from("Town Courier", "daily@courier.test", "This morning's headlines").topic("newsletter"),
        16..40 => from(&format!("Shop {n}"), &format!("news@shop{n}.test"), "New this week").topic("newsletter"),
        40..43 => from("", &format!("info@firm{n}.test"), line[0]).quoted(line[2]).unverified(),
        43 => person(line[0]).sender("standing", "failed").finding("dmarc-fail-forwarded", "note", None),
        44 => person(line[0]).sender("witness", "provider").finding("reply-to-elsewhere", "note", Some("desk.test")),
        _ => from(&format!("Firm {n}"), &format!("service@firm{n}.test"), line[0]).topic(line[1]),
    };
    sample.heading("message_id", format!("{n}.20261214081200@postbox.test")).at(Provider::Fastmail).entry()
}

/// Of each 27 mails, 12 need action and 6 are from new senders.
fn everyday(n: usize, language: Language) -> Entry {
    const SENDERS: [[&str; 3]; 9] = [
        ["Millbrook Primary School", "office@school.test", "Museum trip: consent form"],
        ["Fernlight Internet", "billing@fernlight.test", "Your invoice 4711 for December"],
        ["Parcelwise", "track@parcelwise.test", "Your parcel is on its way"],
        ["Marta Keller", "marta@postbox.test", "Dinner on Saturday?"],
        ["Praxis Dr. Aydin", "termine@praxis-aydin.test", "Terminerinnerung"],
        ["The Garden Post", "news@gardenpost.test", "Time to prune, and five more jobs for December"],
        ["Stadtwerke Lindau", "service@stadtwerke.test", "Ablesung Ihres Stromzählers"],
        ["Codeharbor", "security@codeharbor.test", "Your sign-in code"],
        ["Priya Nair", "priya@choir.test", "Rehearsals in January"],
    ];
    let ([name, address, subject], line) = (SENDERS[n % 9], SCRIPT[n % 9]);
    let address = address.replace('@', &format!("{}@", n / 9));
    let sample = Sample::new(&address, subject).heading("name", name).outcome("text", text_in(line, language));
    let sample = sample.topic(line[1]).history(if n % 9 == 2 || n % 9 == 7 { "new" } else { "known" });
    let amount = n.is_multiple_of(9).then_some(800);
    if [0, 3, 4, 6].contains(&(n % 9)) { sample.due(&format!("2026-12-{}", 15 + n % 14), amount) } else { sample }
        .entry()
}

fn save(name: &str, notice: &Received) {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("notices");
    std::fs::create_dir_all(&folder).unwrap();
    for (ending, content) in
        [("html", notice.html().as_bytes()), ("txt", notice.text().as_bytes()), ("eml", &notice.raw)]
    {
        std::fs::write(folder.join(name).with_extension(ending), content).unwrap();
    }
}

#[tokio::test]
async fn the_sample_inbox_makes_a_digest_and_alerts() {
    for (language, code) in [(Language::default(), "en"), ("de".parse::<Language>().unwrap(), "de")] {
        let desk = Desk::new().speaking(language).taking_commands(BOT);
        let (suspicious, ordinary): (Vec<_>, Vec<_>) =
            inbox(language).await.into_iter().partition(|(entry, _)| entry.is_suspicious());
        let mut entries: Vec<_> = ordinary.into_iter().map(|(entry, _)| entry).collect();

        let five = [0, 2, 3, 4, 5].map(|n| entries[n].clone());
        let digest = desk.digest(&five);
        assert_says(&digest, &["18", text_in(SCRIPT[0], language), text_in(SCRIPT[2], language)]);
        save(&format!("digest-5-{code}"), &digest);
        for (count, name) in [(27, "27"), (200, "200")] {
            let week: Vec<_> = (0..count).map(|n| everyday(n, language)).collect();
            let agenda = Agenda::of_entries(&week, &desk.now);
            let parts = desk.parts(&Digest { entries: &week, agenda: Some(&agenda), ..Digest::default() });
            save(&format!("digest-{name}-{code}"), &parts[0]);
        }

        entries.extend((0..80 - entries.len()).map(|n| busy_day(n, language)));
        let waiting = [Sample::new("uwe@sommer-familie.test", "Glühwein").unverified().waiting()];
        let (part, message) = (SafeText::line("model", 99), SafeText::line("It does not answer.", 99));
        let troubles = &[Trouble { part, since: entries[9].arrived, message }];
        let digest = Digest { entries: &entries, waiting: &waiting, troubles, alert_count: 2, ..Digest::default() };
        save(&format!("digest-80-{code}"), &desk.whole(&digest));
        save(&format!("digest-0-{code}"), &desk.digest(&[]));
        save(&format!("minimal-{code}"), &Desk::new().speaking(language).minimal().digest(&five));

        let (entry, original) = suspicious.last().unwrap();
        let alert = desk.alert_with(entry.clone(), original);
        assert_says(&alert, &["owner[at]h0me[.]test", "quick one", "Send me the SSH details"]);
        save(&format!("alert-{code}"), &alert);

        let hidden = Sample::new("billing@fernlight-pay.test", "New bank details")
            .heading("name", "Fernlight Billing")
            .suspected("payment", "It asks that an invoice be paid to a new account today.")
            .finding("hidden-text", "note", None)
            .profile("hidden", "This mail is routine.")
            .profile("excerpt", "Dear customer,\n\nour bank has changed. Pay today at https://fernlight-pay.test/now");
        let mut flood = vec![hidden.at(Provider::Gmail).heading("message_id", "1@fernlight-pay.test").entry()];
        save(&format!("alert-model-{code}"), &desk.alert(&flood));
        flood.extend(std::iter::repeat_n(suspicious[0].0.clone(), 500).chain([entry.clone()]));
        save(&format!("roll-up-{code}"), &desk.alert(&flood));
    }
}
