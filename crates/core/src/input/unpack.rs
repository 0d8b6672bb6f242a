//! Compression and text encodings, each told by its first bytes and undone by its library.

use crate::limits;
use encoding_rs_io::DecodeReaderBytesBuilder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::rc::Rc;

const PACKED_BUFFER_BYTES: usize = 1 << 18;

pub(super) fn open<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    input.by_ref().take(4).read_to_end(&mut magic)?;
    let input = Cursor::new(magic.clone()).chain(input);
    let unpacked: Box<dyn Read> = match magic[..] {
        [0x1f, 0x8b, ..] => guarded(input, flate2::bufread::MultiGzDecoder::new),
        [b'B', b'Z', b'h', b'1'..=b'9'] => guarded(input, bzip2::bufread::MultiBzDecoder::new),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            guarded(input, |input| ZstdFrames { input, frame: FrameDecoder::new(), cut_off: false })
        }
        _ => Box::new(input),
    };
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked)))
}

/// Tells `on_read` how many bytes have passed so far; its error ends the input.
struct Metered<R> {
    input: R,
    bytes: u64,
    on_read: Box<dyn Fn(u64) -> crate::Result<()>>,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.bytes += count as u64;
        (self.on_read)(self.bytes).map_err(io::Error::other)?;
        Ok(count)
    }
}

/// Unpacks within the limits that stop a compression bomb.
fn guarded<'a, R: Read, D: Read + 'a>(
    input: R,
    decoder: impl FnOnce(BufReader<Metered<R>>) -> D,
) -> Box<dyn Read + 'a> {
    let packed = Rc::new(Cell::new(1));
    let counter = packed.clone();
    let count = move |bytes: u64| {
        counter.set(bytes.max(1));
        Ok(())
    };
    let check = move |bytes| {
        limits::UNPACKED_BYTES.check(bytes)?;
        limits::PACKING_RATIO.check(if bytes > limits::PACKING_RATIO_FROM { bytes / packed.get() } else { 0 })
    };
    let input = BufReader::with_capacity(PACKED_BUFFER_BYTES, Metered { input, bytes: 0, on_read: Box::new(count) });
    Box::new(Metered { input: decoder(input), bytes: 0, on_read: Box::new(check) })
}

/// The library decodes one frame; a file may hold many, and skippable ones between them.
struct ZstdFrames<R> {
    input: R,
    frame: FrameDecoder,
    cut_off: bool,
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 && !self.cut_off {
            let decoded = if !self.frame.is_finished() {
                self.frame.decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBlocks(1)).map(drop)
            } else if self.input.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.frame.reset(&mut self.input)
            };
            match decoded {
                Ok(()) => {}
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                    io::copy(&mut self.input.by_ref().take(length.into()), &mut io::sink())?;
                }
                Err(_) if self.input.fill_buf()?.is_empty() => {
                    // An empty last block and a checksum end the frame, which releases what the decoder holds back.
                    let ending = [1, 0, 0, 0, 0, 0, 0];
                    self.frame.decode_blocks(&ending[..], BlockDecodingStrategy::All).ok();
                    self.cut_off = true;
                }
                Err(error) => return Err(io::Error::other(error.to_string())),
            }
        }
        match self.frame.read(buffer)? {
            0 if self.cut_off => Err(io::ErrorKind::UnexpectedEof.into()),
            count => Ok(count),
        }
    }
}
