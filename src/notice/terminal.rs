//! Breaks the long lines of a plain-text notice for a terminal. A mail client does that itself.

/// Narrower than this, the indentation would take most of a line.
const NARROWEST: usize = 30;

/// Breaks `text` between words, at `columns` characters. A continued line is indented, and keeps the mark that sets
/// foreign text apart.
pub fn fit(text: &str, columns: usize) -> String {
    let columns = columns.max(NARROWEST);
    let mut fitted = String::with_capacity(text.len());
    for line in text.lines() {
        let content = line.trim_start_matches(' ');
        let indent = " ".repeat(line.len() - content.len());
        let hanging = match content.get(..2) {
            Some(mark @ ("| " | "> ")) => format!("{indent}{mark}"),
            Some("* " | "- ") => format!("{indent}    "),
            _ if indent.is_empty() => String::new(),
            _ => format!("{indent}  "),
        };
        fitted.push_str(&indent);
        let mut column = indent.len();
        for (place, word) in content.split(' ').enumerate() {
            let width = word.chars().count();
            if column > hanging.len() && place > 0 && column + 1 + width > columns {
                fitted.push('\n');
                fitted.push_str(&hanging);
                column = hanging.len();
            } else if place > 0 {
                fitted.push(' ');
                column += 1;
            }
            fitted.push_str(word);
            column += width;
        }
        fitted.push('\n');
    }
    fitted
}
