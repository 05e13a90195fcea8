//! The files that go with a prompt: text as it is, a PDF as its text, and an image for the model to look at.

mod formulas;
mod images;
mod pdf;
#[cfg(test)]
mod tests;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::limits;
use tenon_llm::Image;
use ts_rs::TS;

use crate::threads::blocking;
use crate::{Code, Engine, Error, LocalPath, Result};

/// A file that goes with a prompt, given as either `text` or `base64`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Attachment {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The bytes of a PDF, an image or a text file. Once it has been read, only an image has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    /// Names the pages of a PDF that are not all in `text`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// An attachment that a model reads: a text file, or a PDF's text.
#[derive(Debug, Clone)]
pub(crate) struct Document {
    pub name: String,
    pub text: String,
}

/// The documents among attachments that have been read.
pub(crate) fn documents(attachments: &[Attachment]) -> Vec<Document> {
    let document = |it: &Attachment| Some(Document { name: it.name.clone(), text: it.text.clone()? });
    attachments.iter().filter_map(document).collect()
}

/// The images among attachments that have been read.
pub(crate) fn images(attachments: &[Attachment]) -> Result<Vec<Image>> {
    let encoded = attachments.iter().filter_map(|it| Some((&it.name, it.base64.as_ref()?)));
    encoded.map(|(name, base64)| images::for_model(name, &decode(name, base64)?)).collect()
}

impl Engine {
    /// Reads a file as an attachment to a prompt.
    pub async fn attachment(&self, file: LocalPath) -> Result<Attachment> {
        let name = file_name(&file);
        read(name, blocking(move || file.read(limits::ATTACHMENT_BYTES)).await??).await
    }

    /// Reads a file that has to be text, such as a prompt or a test.
    pub async fn text_file(&self, file: LocalPath) -> Result<String> {
        let (name, bytes) = (file_name(&file), file.read(limits::ATTACHMENT_BYTES)?);
        if pdf::is_pdf(&name, &bytes) || images::format_of(&bytes).is_some() {
            let hint = "Give a text file here. A PDF or an image can go with a prompt, by --attach.";
            return Err(Code::NotText.error(format!("{name} is not a text file."), hint));
        }
        limits::PROMPT_BYTES.check(bytes.len() as u64)?;
        Ok(tenon_core::text::decode(&file.as_path().display().to_string(), &bytes)?.replace("\r\n", "\n"))
    }

    /// Turns a file's bytes into what a model is given. Starting a run does the same, so this only tells sooner.
    pub async fn read_attachment(&self, attachment: Attachment) -> Result<Attachment> {
        match (&attachment.text, &attachment.base64) {
            (Some(_), None) => Ok(attachment),
            (None, Some(base64)) => read(attachment.name.clone(), decode(&attachment.name, base64)?).await,
            _ => {
                let message = format!("The attachment {} needs either text or base64.", attachment.name);
                Err(Code::BadRequest.error(message, "Give one of the two, and not both."))
            }
        }
    }

    /// Reads each attachment that is still bytes, and holds them and their prompt to the limits.
    pub(crate) async fn read_attachments(&self, prompt: &str, attachments: &mut [Attachment]) -> Result<()> {
        let (mut text_bytes, mut image_bytes, mut images) = (prompt.len() as u64, 0, 0);
        limits::PROMPT_BYTES.check(text_bytes)?;
        for attachment in attachments {
            *attachment = self.read_attachment(std::mem::take(attachment)).await?;
            text_bytes += attachment.text.as_ref().map_or(0, String::len) as u64;
            if let Some(base64) = &attachment.base64 {
                image_bytes += base64.len() as u64 / 4 * 3;
                images += 1;
            }
            limits::PROMPT_BYTES.check(text_bytes)?;
            limits::IMAGE_BYTES.check(image_bytes)?;
            limits::IMAGES.check(images)?;
        }
        Ok(())
    }
}

fn file_name(file: &LocalPath) -> String {
    file.as_path().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn decode(name: &str, base64: &str) -> Result<Vec<u8>> {
    // The `base64` command breaks its output into lines.
    BASE64_STANDARD.decode(base64.split_ascii_whitespace().collect::<String>()).map_err(|cause| {
        let message = format!("The attachment {name} is not valid base64: {}.", sentence(cause));
        Code::BadRequest.error(message, "Send the file's bytes in standard base64, with no data: prefix.")
    })
}

/// The contents decide what a file is, since a saved image often has another format's ending.
async fn read(name: String, bytes: Vec<u8>) -> Result<Attachment> {
    limits::ATTACHMENT_BYTES.check(bytes.len() as u64)?;
    let named = Attachment { name: name.clone(), ..Attachment::default() };
    if let Some(format) = images::format_of(&bytes) {
        let image = blocking(move || images::prepare(&name, bytes, format)).await??;
        return Ok(Attachment { base64: Some(BASE64_STANDARD.encode(image)), ..named });
    }
    if pdf::is_pdf(&name, &bytes) {
        let pdf::Contents { text, warning } = pdf::read(name, bytes).await?;
        return Ok(Attachment { text: Some(text), warning, ..named });
    }
    if let Some(ending) = ["pdf", "png", "jpg", "jpeg", "gif", "webp"].iter().find(|it| has_ending(&name, it))
    {
        let what = if bytes.is_empty() {
            "empty".into()
        } else {
            format!("not the {} that its name says", ending.to_uppercase())
        };
        return Err(damaged(&name, format!("it is {what}")));
    }
    let text = tenon_core::text::decode(&name, &bytes).map_err(|error| {
        let hint = "Save it as UTF-8 text, as a PDF, or as a PNG, JPEG, GIF or WebP image.";
        Code::NotText.error(error.message, hint)
    })?;
    limits::PROMPT_BYTES.check(text.len() as u64)?;
    Ok(Attachment { text: Some(text.replace("\r\n", "\n")), ..named })
}

fn has_ending(name: &str, ending: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(ending))
}

fn damaged(name: &str, cause: impl ToString) -> Error {
    let message = format!("{name} cannot be read: {}.", sentence(cause));
    Code::DamagedFile.error(message, "Download or export it again, and attach the new copy.")
}

fn sentence(cause: impl ToString) -> String {
    cause.to_string().trim().trim_end_matches('.').to_owned()
}
