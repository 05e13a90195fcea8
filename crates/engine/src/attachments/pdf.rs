//! A PDF's text, page by page, with a word on each page that could not be read whole.

use std::time::{Duration, Instant};

use itertools::Itertools as _;
use pdfboss_core::{Document, Object, Page};
use pdfboss_output::{Block, Markdown, Output as _, PageLayout, Text};
use pdfboss_text::{FontCache, ReadingOrder};
use tenon_core::limits;
use unicode_normalization::UnicodeNormalization as _;

use super::{damaged, formulas, has_ending};
use crate::{Code, Error, Result};

const READ_TIMEOUT: Duration = Duration::from_secs(60);
/// The library bounds its recursion, but a stack overflow would end the process, so it gets ample room.
const STACK_BYTES: usize = 32 << 20;
/// No more text than this on a page that is mostly picture is taken for a caption or a scanner's stamp.
const CAPTION_CHARACTERS: usize = 200;

pub(super) struct Contents {
    pub text: String,
    pub warning: Option<String>,
}

/// What of a page is missing from its text.
#[derive(Clone, Copy, PartialEq)]
enum Loss {
    NoText,
    MostlyPicture,
    Unreadable,
}

impl Loss {
    fn phrase(self) -> &'static str {
        match self {
            Self::NoText => "a scan or a drawing, with no text",
            Self::MostlyPicture => "mostly a picture, which is left out",
            Self::Unreadable => "damaged, or in a font that cannot be read",
        }
    }
}

pub(super) fn is_pdf(name: &str, bytes: &[u8]) -> bool {
    // Viewers allow other bytes before the header, but a text file may quote one too.
    let reach = if has_ending(name, "pdf") { 1_024 } else { 1 };
    bytes.windows(5).take(reach).any(|start| start == b"%PDF-")
}

pub(super) async fn read(name: String, bytes: Vec<u8>) -> Result<Contents> {
    let deadline = Instant::now() + READ_TIMEOUT;
    isolated(&name.clone(), READ_TIMEOUT, move || read_pages(&name, bytes, deadline)).await
}

/// Outlives a panic or a hang of `work`. Tokio's blocking threads would not do: it waits for those on exit.
pub(super) async fn isolated<T: Send + 'static>(
    name: &str,
    timeout: Duration,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, result) = tokio::sync::oneshot::channel();
    let thread = std::thread::Builder::new().name("pdf".into()).stack_size(STACK_BYTES);
    thread.spawn(move || drop(sender.send(work()))).map_err(Error::internal)?;
    match tokio::time::timeout(timeout, result).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => Err(damaged(name, "the PDF reader failed on it")),
        Err(_) => Err(too_slow(name)),
    }
}

fn too_slow(name: &str) -> Error {
    let message = format!("Reading {name} is over the limit of {} seconds.", READ_TIMEOUT.as_secs());
    Code::OverLimit.error(message, "Print the pages that matter to a new PDF, and attach that.")
}

fn read_pages(name: &str, bytes: Vec<u8>, deadline: Instant) -> Result<Contents> {
    let document = Document::load(bytes).map_err(|cause| match cause {
        pdfboss_core::Error::Encrypted => Code::EncryptedPdf.error(
            format!("{name} is encrypted, and needs a password."),
            "Open it in a PDF viewer, save or print a copy with no password, and attach that.",
        ),
        cause => damaged(name, cause),
    })?;
    // The declared count has to be read first: walking the pages replaces it.
    let (declared, found) = (document.page_count(), document.flattened_page_count());
    if found == 0 {
        return Err(damaged(name, "it is cut off or damaged, and no page was found"));
    } else if found < declared {
        // Nothing tells which are missing, so every page's number could be wrong.
        return Err(damaged(name, format!("only {found} of its {declared} pages were found")));
    }
    let (fonts, mut text, mut losses, mut has_text) =
        (FontCache::default(), String::new(), Vec::new(), false);
    for number in 1..=found {
        let read = document.page(number - 1).and_then(|page| read_page(&document, &page, &fonts));
        let (words, loss) = read.unwrap_or((String::new(), Some(Loss::Unreadable)));
        has_text |= words.contains(char::is_alphanumeric);
        losses.extend(loss.map(|loss| (number, loss)));
        let remark = loss.map(Loss::phrase).or(words.is_empty().then_some("blank"));
        let remark = remark.map(|remark| format!(": {remark}")).unwrap_or_default();
        text += format!("[Page {number} of {found}{remark}]\n{words}").trim_end();
        text += if number < found { "\n\n" } else { "\n" };
        limits::PDF_TEXT_BYTES.check(text.len() as u64)?;
        if Instant::now() > deadline {
            return Err(too_slow(name));
        }
    }
    if has_text {
        Ok(Contents { text, warning: warning(name, &losses) })
    } else if losses.iter().any(|(_, loss)| *loss == Loss::Unreadable) {
        Err(damaged(name, format!("its pages are {}", Loss::Unreadable.phrase())))
    } else {
        let hint = "Attach its pages as PNG or JPEG images, or add text to it with OCR.";
        Err(Code::PdfWithoutText
            .error(format!("{name} has no text: it is a scan, a drawing or blank."), hint))
    }
}

fn read_page(
    document: &Document,
    page: &Page,
    fonts: &FontCache,
) -> pdfboss_core::Result<(String, Option<Loss>)> {
    let (mut spans, mut rulings, report) = pdfboss_text::extract_spans_and_rulings_reporting_cached(
        document,
        page,
        fonts,
        ReadingOrder::Content,
    )?;
    pdfboss_output::retain_spans_on_page(&mut spans, page);
    pdfboss_output::retain_rulings_on_page(&mut rulings, page);
    let spans = formulas::written_out(spans, &mut rulings);
    let layout = pdfboss_output::page_layout_with_rulings(&spans, &rulings, report.order);
    let text = plain(&layout.blocks.into_iter().map(render).filter(|it| !it.trim().is_empty()).join("\n\n"));

    let characters = text.chars().filter(|c| !c.is_whitespace()).count();
    let unknown = text.matches(char::REPLACEMENT_CHARACTER).count();
    let loss = if !report.is_complete() || unknown * 20 > characters || has_lost_contents(document, page) {
        Some(Loss::Unreadable)
    } else if characters == 0 {
        draws(document, page)?.then_some(Loss::NoText)
    } else {
        (characters <= CAPTION_CHARACTERS && is_mostly_picture(document, page)?)
            .then_some(Loss::MostlyPicture)
    };
    Ok((text, loss))
}

/// Only a table is Markdown, which keeps its empty cells. In other text, emphasis would read as multiplication.
fn render(block: Block) -> String {
    let is_table = matches!(block, Block::Table { .. });
    let page = [PageLayout { blocks: vec![block] }];
    if is_table { Markdown.render(&page) } else { Text.render(&page) }
}

/// Ligatures, a formula's italic letters and the minus sign, as code and tests would have them.
fn plain(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        match character {
            '\u{FB00}'..='\u{FB06}' | '\u{1D400}'..='\u{1D7FF}' | '\u{210E}' | '\u{A0}' => {
                plain.extend(character.nfkc());
            }
            '\u{2212}' => plain.push('-'),
            _ if character.is_control() && !matches!(character, '\n' | '\t') => plain.push(' '),
            _ => plain.push(character),
        }
    }
    plain.lines().map(str::trim_end).join("\n")
}

/// Whether the page refers to contents that are not in the file. The library reads those as empty.
fn has_lost_contents(document: &Document, page: &Page) -> bool {
    let is_lost = |stream: &Object| !matches!(document.resolve(stream), Ok(Object::Stream(_)));
    page.dict().get("Contents").is_some_and(|contents| match document.resolve(contents) {
        Ok(Object::Array(streams)) => streams.iter().any(is_lost),
        _ => !contents.is_null() && is_lost(contents),
    })
}

/// Whether a page with no text has anything on it. Programs leave a few settings in a blank page's contents.
fn draws(document: &Document, page: &Page) -> pdfboss_core::Result<bool> {
    const SETTINGS_BYTES: usize = 256;
    Ok(page.content(document)?.len() > SETTINGS_BYTES
        || !pdfboss_text::placed_images(document, page)?.is_empty())
}

fn is_mostly_picture(document: &Document, page: &Page) -> pdfboss_core::Result<bool> {
    let images = pdfboss_text::placed_images(document, page)?;
    let covered: f32 = images.iter().map(|image| image.bbox.width() * image.bbox.height()).sum();
    let (width, height) = page.size();
    Ok(covered > width * height / 3.0)
}

fn warning(name: &str, losses: &[(usize, Loss)]) -> Option<String> {
    let describe = |kind: Loss| {
        let pages: Vec<_> = losses.iter().filter(|(_, loss)| *loss == kind).map(|(page, _)| *page).collect();
        let range = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        let listed = pages.chunk_by(|page, next| page + 1 == *next).map(range).join(", ");
        let plural = if pages.len() == 1 { "" } else { "s" };
        (!pages.is_empty()).then(|| format!("page{plural} {listed} ({})", kind.phrase()))
    };
    let pages =
        [Loss::NoText, Loss::MostlyPicture, Loss::Unreadable].into_iter().filter_map(describe).join("; ");
    (!losses.is_empty()).then(|| {
        format!("Part of {name} was not read: {pages}. Attach such a page as an image if it matters.")
    })
}
