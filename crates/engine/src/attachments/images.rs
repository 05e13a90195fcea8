//! An attached image, in a format and a size that every provider takes.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder as _, ImageError, ImageFormat, ImageReader, ImageResult};
use tenon_llm::Image;

use super::damaged;
use crate::{Code, Result};

/// Enough to read a screen's text. Providers scale a larger image down, or charge for each pixel.
const MAX_PIXELS: f64 = 1_920.0 * 1_200.0;
/// Anthropic's limits, which are the lowest: a side in pixels, and the bytes that make 5 MB of base64.
const MAX_SIDE: f64 = 8_000.0;
const MAX_BYTES: usize = 3_750_000;

pub(super) fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    image::guess_format(bytes).ok().filter(|format| matches!(format, Png | Jpeg | Gif | WebP))
}

/// The bytes to send: a PNG or a JPEG, since Gemini takes no GIF and llama.cpp no WebP.
pub(super) fn prepare(name: &str, bytes: Vec<u8>, format: ImageFormat) -> Result<Vec<u8>> {
    if format == ImageFormat::Jpeg && !is_whole_jpeg(&bytes) {
        return Err(damaged(name, "it is cut off"));
    }
    convert(bytes, format).map_err(|cause| match cause {
        ImageError::Limits(_) => Code::OverLimit
            .error(format!("{name} has too many pixels to open."), "Crop it, or scale it down."),
        cause => damaged(name, cause),
    })
}

/// The decoder fills what is missing with grey, and reports nothing.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    // The segments before the pixels are skipped, since a thumbnail among them has an end marker too.
    let mut rest = &bytes[2..];
    while let [0xFF, 0xC0..=0xCF | 0xDB..=0xFE, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|marker| marker == [0xFF, 0xD9])
}

fn convert(bytes: Vec<u8>, format: ImageFormat) -> ImageResult<Vec<u8>> {
    let mut decoder = ImageReader::with_format(Cursor::new(&bytes), format).into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    // Decoded even if it is sent as it is, so that a damaged file is found before anything is paid for.
    let mut image = DynamicImage::from_decoder(decoder)?;
    // Not every server reads a photo's orientation.
    image.apply_orientation(orientation);
    let (width, height) = (f64::from(image.width()), f64::from(image.height()));
    let scale = (MAX_PIXELS / (width * height)).sqrt().min(MAX_SIDE / width.max(height));
    if scale < 1.0 {
        let [width, height] = [width, height].map(|side| ((side * scale) as u32).max(1));
        image = image.resize_exact(width, height, FilterType::Triangle);
    } else if matches!(format, ImageFormat::Png | ImageFormat::Jpeg)
        && orientation == Orientation::NoTransforms
        && bytes.len() <= MAX_BYTES
    {
        return Ok(bytes);
    }
    if format != ImageFormat::Jpeg {
        let png = encode(&image, ImageFormat::Png)?;
        if png.len() <= MAX_BYTES {
            return Ok(png);
        }
    }
    encode(&image.into_rgb8().into(), ImageFormat::Jpeg)
}

fn encode(image: &DynamicImage, format: ImageFormat) -> ImageResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format)?;
    Ok(bytes.into_inner())
}

/// `bytes` are those that [`prepare`] gave.
pub(super) fn for_model(name: &str, bytes: &[u8]) -> Result<Image> {
    let describe = || {
        let format = image::guess_format(bytes)?;
        let (width, height) = ImageReader::with_format(Cursor::new(bytes), format).into_dimensions()?;
        let (media_type, base64) = (format.to_mime_type().into(), BASE64_STANDARD.encode(bytes).into());
        ImageResult::Ok(Image { name: name.into(), media_type, base64, width, height })
    };
    describe().map_err(|cause| damaged(name, cause))
}
