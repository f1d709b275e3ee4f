use crate::{inspect_all, letter};

fn marked(line: &str, open: char, close: char) -> impl Iterator<Item = String> {
    line.split(open).skip(1).map(move |rest| rest.split(close).next().unwrap().replace('¶', "\n"))
}

#[test]
fn labelled_secrets_are_masked_and_other_numbers_stay() {
    let lines: Vec<_> = include_str!("secrets.txt").lines().filter(|line| !line.starts_with('#')).collect();
    let text = |line: &str| line.replace(['«', '»', '‹', '›'], "").replace('¶', "\n");
    let rows = inspect_all(lines.iter().map(|line| letter().subject("Hello").text(&text(line)).bytes()));
    let mut wrong = Vec::new();
    for (line, row) in lines.iter().zip(&rows) {
        let prompt = row.get("prompt").split_once("Hello\n").unwrap().1.split("[END").next().unwrap();
        let words: Vec<_> = prompt.split(|c: char| !c.is_alphanumeric()).collect();
        let leaks = |secret: String| {
            secret.split(|c: char| !c.is_alphanumeric()).any(|part| !part.is_empty() && words.contains(&part))
        };
        if marked(line, '«', '»').any(leaks) || marked(line, '‹', '›').any(|kept| !prompt.contains(&kept)) {
            wrong.push(format!("{prompt:?}"));
        }
    }
    assert!(wrong.is_empty(), "{} of {}:\n{}", wrong.len(), lines.len(), wrong.join("\n"));
}
