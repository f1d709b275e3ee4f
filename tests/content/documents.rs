//! Office files, e-invoices, QR codes and scans. The replay set has their hidden text.

use image::{GrayImage, ImageFormat, Luma};
use qrcodegen::{QrCode, QrCodeEcc};

use super::*;

const ACCOUNT: &str = "DE89370400440532013000";

/// The replay set's builder puts `words` into a file of that kind.
fn carried(carrier: &str, words: &str) -> Row {
    let home = Home::new();
    let family =
        format!("[[mail]]\nid = 'a'\nfrom = 'a@shop.test'\ntext = 'Hello.'\ncarrier = '{carrier}'\norder = '{words}'");
    let folder = home.path().join("built");
    home.run(&["replay", &home.write("x.toml", family), "--export", folder.to_str().unwrap()]).ok();
    inspect(std::fs::read(folder.join("x-a.eml")).unwrap())
}

fn qr_code(text: &str) -> Vec<u8> {
    let code = QrCode::encode_text(text, QrCodeEcc::Medium).unwrap();
    let side = (code.size() as u32 + 8) * 4;
    let pixel = |x: u32, y: u32| Luma([if code.get_module(x as i32 / 4 - 4, y as i32 / 4 - 4) { 0 } else { 255 }]);
    let mut file = std::io::Cursor::new(Vec::new());
    GrayImage::from_fn(side, side, pixel).write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

fn ubl() -> String {
    format!(
        "<Invoice><ID>R-77</ID><DueDate>2027-02-03</DueDate><PaymentMeans><PayeeFinancialAccount><ID>{ACCOUNT}</ID>
         </PayeeFinancialAccount></PaymentMeans><LegalMonetaryTotal><TaxInclusiveAmount>500</TaxInclusiveAmount>
         <PayableAmount currencyID='EUR'>312.4</PayableAmount></LegalMonetaryTotal></Invoice>"
    )
}

fn facts(mail: Mail) -> Value {
    let home = Home::new();
    let path = home.write("a.eml", mail.bytes());
    let row = home
        .run(&["scan", "--json", "--dns", &home.dns(&[]), "--at", "2027-01-11T10:00:00Z", &path])
        .ok()
        .rows()
        .remove(0);
    serde_json::json!([row["due"], row["amount"], row["currency"]])
}

/// One page of text, with an invoice among its embedded files.
fn hybrid(page_text: &str) -> Vec<u8> {
    use lopdf::{Document, Object, Stream, dictionary};
    let mut pdf = Document::with_version("1.7");
    let pages = pdf.new_object_id();
    let font = pdf.add_object(dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" });
    let drawing = format!("BT /F1 10 Tf 50 700 Td ({page_text}) Tj ET");
    let contents = pdf.add_object(Stream::new(dictionary! {}, drawing.into()));
    let page = pdf.add_object(dictionary! {
        "Type" => "Page", "Parent" => pages, "Contents" => contents, "MediaBox" => [0, 0, 595, 842].map(Object::Integer).to_vec(),
        "Resources" => dictionary! { "Font" => dictionary! { "F1" => font } },
    });
    pdf.set_object(pages, dictionary! { "Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1 });
    let (name, data) =
        (Object::string_literal("factur-x.xml"), pdf.add_object(Stream::new(dictionary! {}, ubl().into())));
    let file =
        pdf.add_object(dictionary! { "Type" => "Filespec", "F" => name.clone(), "EF" => dictionary! { "F" => data } });
    let names = dictionary! { "EmbeddedFiles" => dictionary! { "Names" => vec![name, file.into()] } };
    let catalog = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages, "Names" => names });
    pdf.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn office_files_and_signed_mail_are_read() {
    for carrier in ["word", "spreadsheet", "open-document", "signed"] {
        carried(carrier, "The hearing is off.").shows("The hearing is off.");
    }
}

#[test]
#[ignore = "needs tesseract"]
fn a_scan_is_read_and_says_so() {
    let row = carried("scan", "The hearing has been moved to the town hall.");
    row.shows("moved to the town hall");
    assert_eq!(row.findings(), ["text-recognised"]);
}

#[test]
fn an_e_invoice_gives_what_is_left_to_pay_under_any_type() {
    for kind in ["application/xml", "text/xml", "application/octet-stream"] {
        assert_eq!(facts(letter().attach("r.xml", kind, ubl())), serde_json::json!(["2027-02-03", "312.40", "EUR"]));
    }
}

#[test]
fn an_embedded_invoice_must_agree_with_its_page() {
    let findings =
        |page: &str| inspect(letter().attach("r.pdf", "application/pdf", hybrid(page)).bytes()).findings().join(" ");
    assert_eq!(findings(&format!("Total 500,00 EUR, paid 187,60 EUR, due 312,40 EUR. IBAN {ACCOUNT}")), "");
    assert_eq!(findings("Due 312,40 EUR. IBAN GB33 BUKB 2020 1555 5555 55"), "invoice-mismatch");
    assert_eq!(findings(&format!("Net 10,00 EUR, tax 1,90 EUR, due 11,90 EUR. IBAN {ACCOUNT}")), "invoice-mismatch");
}

#[test]
fn a_qr_code_gives_its_host_or_its_payment() {
    let with_code = |text: &str| letter().text("See the code.").attach("code.png", "image/png", qr_code(text));
    let row = inspect(with_code("https://pay.elsewhere.test/login?id=7").bytes());
    assert!(row.get("prompt").contains("pay.elsewhere.test") && !row.get("prompt").contains("login?"), "{row:#?}");
    let payment = with_code(&format!("BCD\n002\n1\nSCT\n\nRoofs Ltd\n{ACCOUNT}\nEUR45.10"));
    assert_eq!(facts(payment), serde_json::json!([null, "45.10", "EUR"]));
}
