//! Monitors' frames, joined, scaled, masked and encoded one row at a time, so that no copy is ever held.

use std::io::{BufWriter, Write};
use std::ops::{Deref, Range};

use anyhow::Result;
use omatron_protocol::desktop::Rect;

use crate::wayland::capture::Frame;

const MASK_GREY: u8 = 0x30;

/// In logical coordinates.
#[derive(Debug, Default, PartialEq)]
pub struct Masks {
    /// Painted over, but for `spared`.
    pub monitors: Vec<Rect>,
    pub spared: Vec<Rect>,
    /// Painted over in any case.
    pub hidden: Vec<Rect>,
}

pub struct Canvas<'a, Bytes> {
    pub width: usize,
    pub height: usize,
    area: Rect,
    /// Pixels to a logical unit.
    scale: f64,
    frames: &'a [(Rect, Frame<Bytes>)],
}

/// A rectangle in the canvas's pixels.
struct Patch {
    columns: Range<usize>,
    rows: Range<usize>,
}

/// A frame's patch, and the frame's own columns and rows that each of the patch's covers.
struct Source<'a, Bytes> {
    frame: &'a Frame<Bytes>,
    patch: Patch,
    columns: Vec<Range<usize>>,
    rows: Vec<Range<usize>>,
    /// The two have the same columns.
    aligned: bool,
}

impl<'a, Bytes: Deref<Target = [u8]>> Canvas<'a, Bytes> {
    /// As sharp as the sharpest monitor, but no wider than `max_width` unless that is 0.
    pub fn new(area: Rect, frames: &'a [(Rect, Frame<Bytes>)], max_width: u32) -> Self {
        let sharpest =
            frames.iter().map(|(rect, frame)| frame.width as f64 / f64::from(rect.width)).fold(0.0, f64::max);
        let scale = if max_width == 0 {
            sharpest
        } else {
            sharpest.min(f64::from(max_width) / f64::from(area.width))
        };
        let [width, height] =
            [area.width, area.height].map(|length| (f64::from(length) * scale).round().max(1.0) as usize);
        Self { width, height, area, scale, frames }
    }

    pub fn write_png(&self, masks: &Masks, file: impl Write) -> Result<()> {
        let mut encoder = png::Encoder::new(BufWriter::new(file), self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fastest);
        let mut writer = encoder.write_header()?;
        let mut stream = writer.stream_writer_with_size(64 << 10)?;
        self.for_each_row(masks, |row| stream.write_all(row))?;
        stream.finish()?;
        Ok(writer.finish()?)
    }

    fn for_each_row(&self, masks: &Masks, mut take: impl FnMut(&[u8]) -> std::io::Result<()>) -> Result<()> {
        let sources: Vec<_> = self.frames.iter().map(|(rect, frame)| self.source(*rect, frame)).collect();
        let patches =
            |rects: &[Rect], margin| rects.iter().map(|&rect| self.patch(rect, margin)).collect::<Vec<_>>();
        // A scaled pixel at an edge mixes both sides, so masks reach one pixel further.
        let (monitors, spared, hidden) =
            (patches(&masks.monitors, 0.0), patches(&masks.spared, 0.0), patches(&masks.hidden, 1.0));
        let (mut row, mut unmasked) = (vec![0; self.width * 3], Vec::new());
        for y in 0..self.height {
            row.fill(0);
            for source in sources.iter().filter(|source| source.patch.rows.contains(&y)) {
                source.draw(y, &mut row[source.patch.bytes()]);
            }
            let crossing = |patch: &Patch| patch.rows.contains(&y).then(|| patch.bytes());
            if !monitors.is_empty() {
                unmasked.clone_from(&row);
                monitors.iter().filter_map(crossing).for_each(|span| row[span].fill(MASK_GREY));
                spared
                    .iter()
                    .filter_map(crossing)
                    .for_each(|span| row[span.clone()].copy_from_slice(&unmasked[span]));
            }
            hidden.iter().filter_map(crossing).for_each(|span| row[span].fill(MASK_GREY));
            take(&row)?;
        }
        Ok(())
    }

    fn patch(&self, rect: Rect, margin: f64) -> Patch {
        let span = |start: i32, length: i32, limit: usize| {
            let pixel =
                |at: i32, margin: f64| ((f64::from(at) * self.scale + margin).round() as usize).min(limit);
            pixel(start, -margin)..pixel(start + length.max(0), margin)
        };
        Patch {
            columns: span(rect.x - self.area.x, rect.width, self.width),
            rows: span(rect.y - self.area.y, rect.height, self.height),
        }
    }

    fn source(&self, monitor: Rect, frame: &'a Frame<Bytes>) -> Source<'a, Bytes> {
        let patch = self.patch(monitor, 0.0);
        let covered = |own: &Range<usize>, offset: i32, logical: i32, pixels: usize| -> Vec<Range<usize>> {
            let density = pixels as f64 / f64::from(logical);
            let edge = |at: usize| ((at as f64 / self.scale + f64::from(offset)) * density).round() as usize;
            let span = |at| edge(at).min(pixels - 1)..edge(at + 1).max(edge(at) + 1).min(pixels);
            own.clone().map(span).collect()
        };
        let columns = covered(&patch.columns, self.area.x - monitor.x, monitor.width, frame.width);
        let rows = covered(&patch.rows, self.area.y - monitor.y, monitor.height, frame.height);
        let aligned = frame.right == 4
            && columns
                .iter()
                .zip(0..)
                .all(|(span, at)| *span == (columns[0].start + at..columns[0].start + at + 1));
        Source { frame, aligned: aligned && !columns.is_empty(), patch, columns, rows }
    }
}

impl Patch {
    fn bytes(&self) -> Range<usize> {
        self.columns.start * 3..self.columns.end * 3
    }
}

impl<Bytes: Deref<Target = [u8]>> Source<'_, Bytes> {
    fn draw(&self, y: usize, row: &mut [u8]) {
        let (frame, bytes, rows) = (self.frame, &*self.frame.bytes, &self.rows[y - self.patch.rows.start]);
        let offset =
            |x: usize, y: usize| (frame.origin + x as isize * frame.right + y as isize * frame.down) as usize;
        let [red, green, blue] = frame.shifts;
        let colour = |pixel: [u8; 4]| {
            let pixel = u32::from_le_bytes(pixel);
            [(pixel >> red) as u8, (pixel >> green) as u8, (pixel >> blue) as u8]
        };
        let row = row.as_chunks_mut::<3>().0;
        if self.aligned && rows.len() == 1 {
            let line = bytes[offset(self.columns[0].start, rows.start)..].as_chunks::<4>().0;
            return row.iter_mut().zip(line).for_each(|(out, pixel)| *out = colour(*pixel));
        }
        let pixels = bytes.as_chunks::<4>().0;
        for (out, columns) in row.iter_mut().zip(&self.columns) {
            let mut sums = [0u32; 3];
            for y in rows.clone() {
                for x in columns.clone() {
                    let sample = colour(pixels[offset(x, y) / 4]);
                    (0..3).for_each(|channel| sums[channel] += u32::from(sample[channel]));
                }
            }
            let share = 1.0 / (rows.len() * columns.len()) as f32;
            *out = sums.map(|sum| (sum as f32 * share + 0.5) as u8);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_trace_of_a_hidden_window_survives_any_scale(
            (x, y, width, height) in (-20..40, 0..30, 1..30, 1..20),
            quarters in 4..12usize,
            max_width in 0..150u32,
        ) {
            let (monitor, secret) = (Rect { x: -20, y: 0, width: 60, height: 40 }, Rect { x, y, width, height });
            let (columns, rows) = (15 * quarters, 10 * quarters);
            let pixel = |at: usize| {
                let logical = |pixel: usize| (pixel as f64 + 0.5) * 4.0 / quarters as f64;
                let inside = crate::compositor::contains(secret, (logical(at % columns) - 20.0, logical(at / columns)));
                [0, 0, if inside { 255 } else { 0 }, 0]
            };
            let bytes: Vec<u8> = (0..columns * rows).flat_map(pixel).collect();
            let frame = Frame { bytes, width: columns, height: rows, origin: 0, right: 4, down: columns as isize * 4, shifts: [16, 8, 0] };
            let (frames, mut leaked) = ([(monitor, frame)], false);
            let masks = Masks { hidden: vec![secret], ..Masks::default() };
            Canvas::new(monitor, &frames, max_width).for_each_row(&masks, |row| {
                leaked |= row.chunks(3).any(|colour| colour[0] != colour[1]);
                Ok(())
            }).unwrap();
            prop_assert!(!leaked);
        }
    }
}
