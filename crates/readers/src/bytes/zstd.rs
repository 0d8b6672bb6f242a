//! One frame of a zstd file. The library's own reader neither compares the checksum nor gives what a cut frame holds.

use super::members::Member;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use std::io::{self, BufRead, Read};

#[derive(PartialEq)]
enum State {
    Header,
    Blocks,
    /// The frame held no data, only a note for other programs.
    Skipped,
    CutOff,
}

pub(crate) struct Zstd<R> {
    input: R,
    frame: FrameDecoder,
    state: State,
}

impl<R: BufRead> Member for Zstd<R> {
    type Input = R;

    fn open(input: R) -> Self {
        Self {
            input,
            frame: FrameDecoder::new(),
            state: State::Header,
        }
    }

    fn input(&mut self) -> &mut R {
        &mut self.input
    }

    fn close(self) -> R {
        self.input
    }
}

impl<R: BufRead> Read for Zstd<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 && self.has_more_to_decode() {
            self.decode_some()?;
        }
        let count = self.frame.read(buffer)?;
        if count == 0 && !buffer.is_empty() {
            self.check_ending()?;
        }
        Ok(count)
    }
}

impl<R: BufRead> Zstd<R> {
    fn has_more_to_decode(&self) -> bool {
        self.state == State::Header || self.state == State::Blocks && !self.frame.is_finished()
    }

    fn decode_some(&mut self) -> io::Result<()> {
        let decoded = match self.state {
            State::Header => self.frame.reset(&mut self.input),
            _ => self
                .frame
                .decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBlocks(1))
                .map(|_is_finished| ()),
        };
        self.state = match decoded {
            Ok(()) => State::Blocks,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let skipped = io::copy(
                    &mut self.input.by_ref().take(length.into()),
                    &mut io::sink(),
                )?;
                if skipped == u64::from(length) {
                    State::Skipped
                } else {
                    State::CutOff
                }
            }
            Err(_) if self.input.fill_buf()?.is_empty() => {
                // An empty last block and a checksum end the frame, which releases what the decoder holds back.
                let ending = [1, 0, 0, 0, 0, 0, 0];
                self.frame
                    .decode_blocks(&ending[..], BlockDecodingStrategy::All)
                    .ok();
                State::CutOff
            }
            Err(error) => {
                return Err(io::Error::new(
                    io::ErrorKind::InvalidData,
                    error.to_string(),
                ));
            }
        };
        Ok(())
    }

    /// The checksum covers what was handed out, so it can be compared only at the very end.
    fn check_ending(&self) -> io::Result<()> {
        if self.state == State::CutOff {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let stated = self.frame.get_checksum_from_data();
        if stated.is_some() && stated != self.frame.get_calculated_checksum() {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "its checksum does not match its contents",
            ));
        }
        Ok(())
    }
}
