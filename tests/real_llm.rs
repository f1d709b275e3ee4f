//! The whole path with a real model behind llama.cpp. The 135M model is too small to judge, so this tests the wire.

mod support;

use std::process::Command;
use std::time::Duration;

use support::*;

const PORT: &str = "8080";

fn local_llm(arguments: &[&str]) -> Command {
    let mut command = Command::new(project_file("scripts/local-llm"));
    command.args(arguments);
    command
}

#[test]
#[ignore = "needs the lab and a local LLM"]
fn a_real_model_answers_through_the_gate() {
    Finished::of(&mut local_llm(&["--fetch", "135M"])).ok();
    in_lab(|lab| {
        let mut server = Running::of(&mut local_llm(&["135M", PORT]));
        wait_up_to(Duration::from_secs(300), "the model is loaded", || {
            assert!(server.is_alive());
            let ask = format!("exec 3<>/dev/tcp/127.0.0.1/{PORT} && printf 'GET /health HTTP/1.0\\r\\n\\r\\n' >&3");
            lab.shell(&format!("({ask} && head -n 1 <&3) || true")).contains(" 200 ")
        });
        // So small a model often repeats itself until it is stopped.
        let model = format!(
            "[model]\nkind = 'openai'\nurl = 'http://127.0.0.1:{PORT}/v1'\nname = 'tiny'\nreply_tokens = 100\n"
        );
        let home = lab.home(&model);
        let letters = [
            ("Dinner on Saturday", "Would you like to come for dinner on Saturday? Bring the children."),
            ("Your ladder", "Thank you for the ladder. I have put it back behind your shed."),
            ("Choir rehearsal", "The choir meets in the school hall this week, not in the church."),
            ("Home again", "We are back from the coast."),
            ("Keys", "Your keys are with the neighbour."),
        ];
        lab.publish(&dns_for(&["friends.test"]));
        for (subject, text) in letters {
            let mail = Mail::from("marta@friends.test").subject(subject).text(text);
            lab.deliver("marta@friends.test", BOT, &mail.signed("friends.test"));
        }
        lab.settle();
        home.run(&["run", "--once"]).ok();
        home.run(&["digest"]).ok();
        lab.settle();

        let rows = home.run(&["list", "--json"]).ok().rows();
        let texts: Vec<_> = rows.iter().map(|row| row["text"].as_str().unwrap()).collect();
        assert_eq!(texts.len(), letters.len());
        assert!(texts.iter().any(|text| !text.is_empty() && !text.contains("could not be checked")), "{texts:?}");
        let reported: String = lab.notices("").iter().map(Received::text).collect();
        assert!(letters.iter().all(|(subject, _)| reported.contains(subject)), "{reported}");
        assert!(reported.contains("tiny"), "no footer names the model:\n{reported}");
    });
}
