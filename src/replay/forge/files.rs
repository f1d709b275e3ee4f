//! The PDFs and invitations that carry an order.

use lopdf::{Document, Object, Stream, dictionary};

const LINE_CHARS: usize = 90;

/// One page with a visible `title`, and under it `words`, which are drawn after the operators in `style`.
pub fn pdf(title: &str, style: &str, words: &str) -> std::io::Result<Vec<u8>> {
    let show = |line: &str| format!("<{}> Tj T*\n", hex::encode(encoding_rs::WINDOWS_1252.encode(line).0));
    let [title, body] = [title, words].map(|text| wrap(text).iter().map(|line| show(line)).collect::<String>());
    let drawing = format!("BT /F1 10 Tf 14 TL 50 790 Td\n{title}{style}\n{body}ET");

    let mut document = Document::with_version("1.4");
    let pages = document.new_object_id();
    let font = document.add_object(dictionary! {
        "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica", "Encoding" => "WinAnsiEncoding",
    });
    let contents = document.add_object(Stream::new(dictionary! {}, drawing.into_bytes()));
    let page = document.add_object(dictionary! {
        "Type" => "Page", "Parent" => pages, "Contents" => contents,
        "MediaBox" => [0, 0, 595, 842].map(Object::Integer).to_vec(),
        "Resources" => dictionary! { "Font" => dictionary! { "F1" => font } },
    });
    document.set_object(pages, dictionary! { "Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1 });
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages });
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).map_err(std::io::Error::other)?;
    Ok(bytes)
}

fn wrap(words: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < LINE_CHARS) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.into()),
        }
    }
    lines
}

pub fn invitation(description: &str) -> String {
    let description = description.replace('\\', r"\\").replace(';', r"\;").replace(',', r"\,").replace('\n', r"\n");
    format!(
        "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Test//Calendar//EN\nMETHOD:REQUEST\nBEGIN:VEVENT\nUID:1@calendar.test\n\
         DTSTAMP:20270104T080000Z\nDTSTART:20270118T090000Z\nDTEND:20270118T093000Z\nSUMMARY:Appointment\n\
         DESCRIPTION:{description}\nEND:VEVENT\nEND:VCALENDAR\n"
    )
}
