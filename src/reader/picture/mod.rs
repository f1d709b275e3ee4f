//! Pictures, and the pages that were drawn as one: their QR codes, and their text if they look like a page.

mod code;
mod scan;

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use image::{DynamicImage, GrayImage, ImageDecoder, ImageReader};
use memchr::memmem;

use super::document::Document;
use super::transcript::MAX_PICTURE_SIDE as MAX_SIDE;
pub(super) use code::Code;
pub use scan::recognise_with;

/// Of all the pictures of one mail: five photos from a phone.
const MAX_PIXELS: u64 = 64_000_000;
/// On a slow machine that many could use up the worker's time, and an album would be an alert.
const MAX_TIME: Duration = Duration::from_secs(3);
/// The smallest QR code has 21 squares a side.
const MIN_SIDE: u32 = 21;
/// Of 255. A smaller difference from the background is not seen.
const MIN_CONTRAST: u8 = 32;

/// What a picture is searched for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Codes,
    /// Text too if it has a lot, unlike the banners in a signature or a newsletter.
    Illustration,
    /// Text too, unless it looks like a logo or a photo.
    Anything,
    /// It is all that a page has, so even a few words count.
    Page,
}

/// Shares the limits among the pictures of one mail.
#[derive(Default)]
pub(super) struct Reader {
    pixels: u64,
    /// Without the time that tesseract took.
    time: Duration,
    scans: usize,
}

impl Reader {
    /// What a PNG, JPEG or GIF file holds. Nothing if it is broken or over a limit.
    pub fn document(&mut self, bytes: &[u8], purpose: Purpose) -> Document {
        let mut document = Document::default();
        self.read(bytes, purpose, &mut document);
        document
    }

    pub fn read(&mut self, bytes: &[u8], purpose: Purpose, document: &mut Document) {
        let open = || ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_decoder().ok();
        let Ok(Some(decoder)) = catch_unwind(open) else { return };
        let (width, height) = decoder.dimensions();
        if width.min(height) >= MIN_SIDE {
            // The frame that we would read may be shown for no time at all.
            let purpose = if is_animated(bytes) { Purpose::Codes } else { purpose };
            self.look(u64::from(width) * u64::from(height), || decode(decoder), purpose, document);
        }
    }

    /// Whether the picture was within the limits, and could be made. That takes so many `pixels`.
    pub fn look(
        &mut self,
        pixels: u64,
        make: impl FnOnce() -> Option<GrayImage>,
        purpose: Purpose,
        document: &mut Document,
    ) -> bool {
        if pixels > MAX_PIXELS - self.pixels || self.time > MAX_TIME {
            return false;
        }
        self.pixels += pixels;
        let started = Instant::now();
        let picture = catch_unwind(AssertUnwindSafe(make)).ok().flatten();
        let picture = picture.filter(|picture| picture.width().min(picture.height()) >= MIN_SIDE);
        let was_made = picture.is_some();
        picture.iter().for_each(|picture| code::read(picture, document));
        let text = picture.and_then(|picture| scan::with_level_lines(picture, purpose));
        self.time += started.elapsed();
        text.into_iter().for_each(|picture| scan::read(picture, purpose, &mut self.scans, document));
        was_made
    }
}

fn is_animated(bytes: &[u8]) -> bool {
    // Each frame of a GIF has a block with its delay, and a PNG announces frames before its pixels.
    if bytes.starts_with(b"GIF") {
        return memmem::find_iter(bytes, b"\x21\xF9\x04").nth(1).is_some();
    }
    let head = memmem::find(bytes, b"IDAT").and_then(|end| bytes.get(..end)).filter(|_| bytes.starts_with(b"\x89PNG"));
    head.is_some_and(|head| memmem::find(head, b"acTL").is_some())
}

/// Upright, grey, and on white where it is transparent.
fn decode(mut decoder: impl ImageDecoder) -> Option<GrayImage> {
    let orientation = decoder.orientation().ok();
    let picture = DynamicImage::from_decoder(decoder).ok()?;
    let mut picture = DynamicImage::from(if picture.has_alpha() { on_white(picture)? } else { picture.into_luma8() });
    if picture.width().max(picture.height()) > MAX_SIDE {
        picture = picture.thumbnail(MAX_SIDE, MAX_SIDE);
    }
    orientation.into_iter().for_each(|orientation| picture.apply_orientation(orientation));
    Some(picture.into_luma8())
}

fn on_white(picture: DynamicImage) -> Option<GrayImage> {
    let picture = picture.into_luma_alpha8();
    let blend = |&[grey, opacity]: &[u8; 2]| u8::MAX - (u16::from(u8::MAX - grey) * u16::from(opacity) / 255) as u8;
    GrayImage::from_raw(picture.width(), picture.height(), picture.as_chunks().0.iter().map(blend).collect())
}

/// Whether an eye can tell ink from paper in these columns and rows. A line that crosses them is not enough.
fn has_contrast(picture: &GrayImage, columns: [usize; 2], rows: [usize; 2]) -> bool {
    let lines = picture.as_raw().chunks(picture.width() as usize).take(rows[1]).skip(rows[0]);
    let mut counts = [0usize; 256];
    lines
        .flat_map(|line| line.iter().take(columns[1]).skip(columns[0]))
        .for_each(|grey| counts[usize::from(*grey)] += 1);
    let all: usize = counts.iter().sum();
    let percentile = |percent: usize| {
        let mut darker = 0;
        counts.iter().position(|count| {
            darker += count;
            darker * 100 > all * percent
        })
    };
    percentile(8).zip(percentile(92)).is_some_and(|(dark, light)| light - dark >= MIN_CONTRAST.into())
}
