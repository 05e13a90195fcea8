use std::io::Cursor;
use std::time::Duration;

use image::{ImageEncoder as _, ImageFormat, RgbImage};

use super::*;

const PAPER: &[u8] = include_bytes!("../../fixtures/paper.pdf");
/// Page contents: an image of one pixel over the whole page, and a line of text.
const SCAN: &str = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q";
const LINE: &str = "BT /F 12 Tf 50 700 Td (Marks pass from 50.) Tj ET";

/// A PDF with these contents, one for each page.
fn pdf(pages: &[&str]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 600 800] \
             /Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
            pages.len()
        ),
    ];
    for contents in pages {
        objects.push(format!("<< /Type /Page /Parent 2 0 R /Contents {} 0 R >>", objects.len() + 2));
        objects.push(format!("<< /Length {} >>\nstream\n{contents}\nendstream", contents.len()));
    }
    let (mut file, mut table) = (String::from("%PDF-1.4\n"), String::from("0000000000 65535 f \n"));
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!(
        "{file}xref\n0 {size}\n{table}trailer << /Root 1 0 R /Size {size} >>\nstartxref\n{start}\n%%EOF\n"
    )
    .into()
}

fn replaced(file: Vec<u8>, old: &str, new: &str) -> Vec<u8> {
    String::from_utf8(file).unwrap().replacen(old, new, 1).into()
}

fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = RgbImage::from_fn(width, height, |x, y| [(x * 7) as u8, (y * 5) as u8, (x * y) as u8].into());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[tokio::test]
async fn a_paper_is_read_in_order_with_its_formulas_tables_and_code() {
    let Attachment { text, warning, base64, .. } = read("paper".into(), PAPER.into()).await.unwrap();
    let text = text.unwrap();
    let mut rest = text.as_str();
    for part in [
        "[Page 1 of 2]\nEfficient coefficient fitting",
        "office’s first rule is 2^{10} = 1024",
        "3x^{2}_{1} -",
        "10^{-3}",
        "s = ∑_{i=1}^{n} (a_{i} + 12)/(34)",
        "An underlined line\nShort",
        "The second column",
        "| 100 | 0.25 | 125.00 |\n| -7 |  | 1024 |",
        "[Page 2 of 2]\ndef fit(n):\n    return n * 2",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("{part} in\n{text}")).1;
    }
    assert_eq!((warning, base64), (None, None));
}

#[tokio::test]
async fn a_page_that_is_not_read_is_named_to_the_model_and_the_user() {
    let file = pdf(&[LINE, SCAN, SCAN, "", &format!("{SCAN} {LINE}"), "BROKEN", LINE]);
    let file = replaced(file, "<< /Length 6 >>", "<</Filter/Odd>>");
    let Attachment { text, warning, .. } = read("a.pdf".into(), file).await.unwrap();
    assert_eq!(
        text.unwrap(),
        "[Page 1 of 7]\nMarks pass from 50.\n\n\
         [Page 2 of 7: a scan or a drawing, with no text]\n\n\
         [Page 3 of 7: a scan or a drawing, with no text]\n\n\
         [Page 4 of 7: blank]\n\n\
         [Page 5 of 7: mostly a picture, which is left out]\nMarks pass from 50.\n\n\
         [Page 6 of 7: damaged, or in a font that cannot be read]\n\n\
         [Page 7 of 7]\nMarks pass from 50.\n"
    );
    let warning = warning.unwrap();
    for part in ["a.pdf", "pages 2-3 (a scan", "page 5 (mostly", "page 6 (damaged"] {
        assert!(warning.contains(part), "{warning}");
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_used_is_refused_with_its_cause() {
    let (png, jpeg) = (picture(64, 64, ImageFormat::Png), picture(64, 64, ImageFormat::Jpeg));
    let locked = include_bytes!("../../fixtures/locked.pdf");
    for (name, bytes, code, cause) in [
        ("a.pdf", locked.into(), Code::EncryptedPdf, "needs a password"),
        ("a.pdf", pdf(&[SCAN, SCAN]), Code::PdfWithoutText, "has no text"),
        ("a.pdf", PAPER[..200].into(), Code::DamagedFile, "cannot be read"),
        ("a.pdf", replaced(pdf(&[LINE, LINE]), "5 0 R", "9 0 R"), Code::DamagedFile, "1 of its 2 pages"),
        ("a.pdf", replaced(pdf(&[LINE]), "4 0 R", "9 0 R"), Code::DamagedFile, "its pages are damaged"),
        ("a.PDF", b"<html>Sign in</html>".into(), Code::DamagedFile, "not the PDF"),
        ("a.png", Vec::new(), Code::DamagedFile, "empty"),
        ("a.png", png[..png.len() / 2].into(), Code::DamagedFile, "cannot be read"),
        ("a.jpg", jpeg[..jpeg.len() * 2 / 3].into(), Code::DamagedFile, "cut off"),
        (
            "a.gif",
            b"GIF89a\xff\xff\xff\xff\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\0;".into(),
            Code::OverLimit,
            "too many pixels",
        ),
        ("a.docx", b"PK\x03\x04\0\0".into(), Code::NotText, "not text"),
        ("a.txt", vec![b'x'; 2_000_001], Code::OverLimit, "2 MB"),
    ] {
        let error = read(name.into(), bytes).await.expect_err(cause);
        assert!(error.code == code && error.message.contains(cause), "{name}, {cause}: {error:?}");
    }
}

#[tokio::test]
async fn text_that_only_looks_like_another_format_is_text() {
    for text in ["BM is a bitmap's mark.", "P1 comes first.", "A PDF starts with %PDF-1.7."] {
        assert_eq!(read("notes.md".into(), text.into()).await.unwrap().text.unwrap(), text);
    }
}

#[tokio::test]
async fn a_panic_or_a_hang_of_the_pdf_reader_is_an_error() {
    let panicked = pdf::isolated::<()>("a.pdf", Duration::from_secs(300), || panic!("on purpose")).await;
    assert_eq!(panicked.unwrap_err().code, Code::DamagedFile);
    let (_held, never) = std::sync::mpsc::channel::<()>();
    let hung = pdf::isolated("a.pdf", Duration::from_millis(10), move || Ok(never.recv())).await;
    assert_eq!(hung.unwrap_err().code, Code::OverLimit);
}

#[tokio::test]
async fn an_image_becomes_an_upright_png_or_jpeg_that_every_provider_takes() {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    let mut turned = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut turned);
    // EXIF with one entry: the orientation of a photo that was taken upright.
    encoder
        .set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into())
        .unwrap();
    RgbImage::new(40, 20).write_with_encoder(encoder).unwrap();
    for (bytes, expected, is_unchanged) in [
        (picture(40, 20, Png), ("image/png", 40, 20), true),
        (picture(40, 20, Jpeg), ("image/jpeg", 40, 20), true),
        (picture(40, 20, Gif), ("image/png", 40, 20), false),
        (picture(40, 20, WebP), ("image/png", 40, 20), false),
        (picture(4, 16_000, Png), ("image/png", 2, 8_000), false),
        (turned, ("image/jpeg", 20, 40), false),
    ] {
        let attachment = read("misnamed.gif".into(), bytes.clone()).await.unwrap();
        let [image] = &images(&[attachment]).unwrap()[..] else { panic!("{expected:?}") };
        assert_eq!((image.media_type.as_str(), image.width, image.height), expected);
        assert_eq!(*image.base64 == BASE64_STANDARD.encode(bytes), is_unchanged, "{expected:?}");
    }
}
