//! Config files as people type them, and the reference page.

mod support;

use std::collections::BTreeSet;

use support::{Home, Mail, project_file};

fn complaint(config: impl AsRef<[u8]>) -> String {
    let home = Home::new();
    let path = home.write("typed.toml", config);
    home.run(&["--config", &path, "run", "--once"]).exits(2).stderr
}

#[test]
fn crlf_a_bom_and_letter_case_change_nothing() {
    let clean = "[owner]\nnames = [\"Ingo Brandt\"]\naddresses = [\"ingo@work.test\"]\n";
    for config in [
        clean.into(),
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.replace("ingo@work", " Ingo@WORK"),
    ] {
        let home = Home::with_config(&config);
        let mail = home.write("a.eml", Mail::from("Ingo Brandt <ingo@work.test>").text("A note.").signed("work.test"));
        let rows = home.run(&["inspect", "--json", "--dns", &home.dns(&["work.test"]), &mail]).ok().rows();
        assert_eq!(rows[0]["sender"]["standing"], "owner", "{config:?}");
    }
}

#[test]
fn a_mistyped_key_names_its_line_and_the_nearest_valid_one() {
    for (config, line, nearest) in [
        ("[owner]\n\nnmaes = []\n", 3, "names"),
        ("[owner]\r\n[limit]\r\n", 2, "limits"),
        ("[[account]]\naddress = 'a@home.test'\npasword_file = 'x'\n", 3, "password_file"),
        ("[model]\nkind = 'OpenAl'\n", 2, "openai"),
        ("[[contact]]\nfrom = '@a.test'\nallow = ['reply-to-elswhere']\n", 3, "reply-to-elsewhere"),
    ] {
        let message = complaint(config);
        assert!(
            message.contains(&format!("line {line}:")) && message.contains(&format!("mean `{nearest}`")),
            "{message}"
        );
    }
}

#[test]
fn there_is_no_recipient_key() {
    assert!(complaint("[smtp]\nfrom = 'a@home.test'\nto = 'b@other.test'\n").contains("compiled in"));
}

#[test]
fn a_password_in_the_config_is_not_echoed() {
    for line in ["password = 'hunter2'", "password_command = 'hunter2'", "password = hunter2"] {
        let message = complaint(format!("[[account]]\naddress = 'a@home.test'\n{line}\n"));
        assert!(message.contains("line 3") && !message.contains("hunter2"), "{message}");
    }
}

#[test]
fn each_fault_names_its_cause_and_the_next_step() {
    assert!(complaint(b"\xff\xfe[\0o\0").contains("Save it as UTF-8"));
    assert!(complaint("[digest]\nat = ['7 am']\n").contains("like \"07:00\""));
    assert!(complaint("[owner]\naddresses = ['a@x.test, b@x.test']\n").contains("one bare address"));
    assert!(complaint("").contains("no [[account]] table"));
    let account = "[[account]]\naddress = 'a@home.test'\nimap = 'imaps://mx.home.test'\npassword_file = 'x'\n";
    assert!(complaint(account).contains("kind = \"none\""));
    assert!(Home::new().run(&["--config", "absent.toml", "list"]).exits(2).stderr.contains("mailmoat init"));
}

/// The keys that the parser offers for an unknown one in this table.
fn keys_of(opening: &str) -> BTreeSet<String> {
    let message = complaint(format!("{opening}\nno_such_key = 1\n"));
    let valid = message.split_once("Valid here: ").unwrap_or_else(|| panic!("{message}")).1;
    valid.trim().trim_end_matches('.').split(", ").map(Into::into).collect()
}

#[test]
fn the_reference_names_exactly_the_keys_that_the_code_takes() {
    let page = std::fs::read_to_string(project_file("docs/config.md")).unwrap();
    let mut documented_tables = BTreeSet::new();
    let mut top_level = BTreeSet::new();
    for section in page.split("\n## ").skip(1) {
        let keys = section.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
        let keys: BTreeSet<String> = keys.map(Into::into).collect();
        let title = section.lines().next().unwrap();
        if title == "Top level" {
            top_level = keys;
            continue;
        }
        for table in title.split('`').skip(1).step_by(2) {
            let name = table.trim_matches(['[', ']']);
            let opening = name.split_once('.').map_or(table.into(), |(parent, _)| format!("[[{parent}]]\n{table}"));
            assert_eq!(keys, keys_of(&opening), "{table}");
            documented_tables.insert(name.split('.').next().unwrap().to_string());
        }
    }
    assert_eq!(&top_level | &documented_tables, keys_of(""));

    let example = page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    Home::with_config(example).run(&["digest", "--preview"]).ok();
}

#[test]
fn one_text_stands_for_a_list_of_one() {
    let home =
        Home::with_config("[owner]\nnames = 'Ingo Brandt'\naddresses = 'ingo@work.test'\n[digest]\nat = '07:00'\n");
    let mail = home.write("a.eml", Mail::from("Ingo Brandt <ingo@else.test>").bytes());
    assert_eq!(
        home.run(&["scan", "--json", "--dns", &home.dns(&[]), &mail]).ok().rows()[0]["findings"][0],
        "owner-name"
    );
    assert!(complaint("[digest]\nat = 'seven'").contains("not a time of day"));
}

#[test]
fn a_time_zone_that_does_not_exist_is_named() {
    let home = Home::new();
    let list = |zone| support::Finished::of(home.command(&["list"]).env("TZ", zone));
    assert!(list("Europe/Berln").exits(2).stderr.contains("Europe/Berln"));
    for zone in ["", "UTC", "CET-1CEST,M3.5.0,M10.5.0/3"] {
        list(zone).ok();
    }
}
