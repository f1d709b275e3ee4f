//! Documents that are built to cost time or stack are refused by name, and large honest ones are read.

use mailmoat::reader::html;

use super::read;

#[track_caller]
fn assert_refused(html: &str, limit: &str) {
    let refusal = html::read(html).map(|page| page.visible.len()).unwrap_err().to_string();
    assert!(refusal.contains(limit), "{refusal}");
}

fn numbered(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

#[test]
fn elements_are_limited() {
    assert_refused(&"<br>".repeat(200_001), "200,000");
}

#[test]
fn nesting_is_limited() {
    assert_eq!(read(&format!("{}deep", "<div>".repeat(990))).visible, "deep");
    for tag in ["<div>", "<table><tr><td>", "<svg><g>", "<template>", "<span hidden>"] {
        assert_refused(&tag.repeat(100_000), "1,000 deep");
    }
}

#[test]
fn attributes_are_limited() {
    let attributes = |count| numbered(count, |n| format!(" a{n}='>'"));
    assert_eq!(read(&format!("<p{}>ok", attributes(256))).visible, "ok");
    for tag in ["<p", "</p", "<!-- <a b=\" --><p"] {
        assert_refused(&format!("{tag}{}>", attributes(257)), "256 attributes");
        assert_refused(&format!("{tag}{}>", attributes(100_000)), "256 attributes");
    }
    assert_refused(&numbered(300, |n| format!("<body a{n}>")), "256 attributes");
    assert_refused(&numbered(6000, |n| format!("<br made-up-{n}>")), "made-up");
}

#[test]
fn a_long_data_url_is_no_flood_of_attributes() {
    assert_eq!(read(&format!("<img src='data:image/png;base64,{}'>ok", "iVBO/+Rw0\n".repeat(50_000))).visible, "ok");
}

#[test]
fn style_sheets_are_limited() {
    let sheet = |css: String| format!("<style>{css}</style><p>ok");
    assert_eq!(read(&sheet(numbered(5000, |n| format!(".c{n} p{{color:#fff}}")))).visible, "ok");
    assert_refused(&sheet(numbered(50_001, |n| format!(".c{n}{{top:0}}"))), "50,000 CSS selectors");
    assert_refused(&sheet(format!("{}p{{top:0}}", "* ".repeat(200))), "128 parts");
    assert_refused(&sheet("&,&{".repeat(30)), "16 KiB");
    for opening in ["@media all{", ":is(", "a{", "p{top:calc("] {
        assert_refused(&sheet(opening.repeat(50_000)), "32 deep");
    }
    assert_refused(&format!("<p style='top:calc{}'>", "(".repeat(50_000)), "32 deep");
}

#[test]
fn variables_cannot_explode() {
    let doubling = numbered(9, |n| format!("--v{}:{};", n + 1, format!("var(--v{n})").repeat(8)));
    assert_refused(&format!("<p style='--v0:{};{doubling}top:var(--v9)'>", "x".repeat(999)), "1 MiB");
    assert_refused(
        &format!("<p style='{}top:var(--v0)'>", numbered(99, |n| format!("--v{n}:var(--v{});", n + 1))),
        "32 deep",
    );
}

#[test]
fn rules_times_elements_is_limited() {
    let rule = format!("b ~ :not({}){{top:0}}", ["q"; 2000].join(","));
    assert_refused(&format!("<style>{rule}</style>{}", "<i></i>".repeat(20_000)), "steps");
}

#[test]
fn a_long_report_is_read_to_its_end() {
    let rows = numbered(5000, |n| format!("<tr bgcolor='#eee'><td>Row {n}<td style='color:#333'>ok"));
    let page = read(&format!("<table style='overflow:hidden'>{rows}</table>"));
    assert_eq!((page.visible.lines().count(), page.hidden.len()), (5000, 0));
}
