//! A compressed file is a row of members, each with its own checksum: `cat a.gz b.gz` is a valid file.

use std::io::{self, BufRead, Read};

pub(super) type Gzip<R> = flate2::bufread::GzDecoder<R>;
pub(super) type Bzip2<R> = bzip2::bufread::BzDecoder<R>;
pub(super) type Xz<R> = lzma_rust2::XzReader<R>;

/// A file says how large a dictionary it needs. `xz -9` asks for 64 MiB.
const MOST_XZ_KIBIBYTES: u32 = 512 << 10;

/// The decoder of one member. It ends only after the checksum has agreed.
pub(crate) trait Member: Read {
    type Input: BufRead;

    fn open(input: Self::Input) -> Self;

    fn input(&mut self) -> &mut Self::Input;

    fn close(self) -> Self::Input;
}

impl<R: BufRead> Member for Gzip<R> {
    type Input = R;

    fn open(input: R) -> Self {
        Self::new(input)
    }

    fn input(&mut self) -> &mut R {
        self.get_mut()
    }

    fn close(self) -> R {
        self.into_inner()
    }
}

impl<R: BufRead> Member for Bzip2<R> {
    type Input = R;

    fn open(input: R) -> Self {
        Self::new(input)
    }

    fn input(&mut self) -> &mut R {
        self.get_mut()
    }

    fn close(self) -> R {
        self.into_inner()
    }
}

impl<R: BufRead> Member for Xz<R> {
    type Input = R;

    fn open(input: R) -> Self {
        Self::new_mem_limit(input, false, MOST_XZ_KIBIBYTES)
    }

    fn input(&mut self) -> &mut R {
        self.inner_mut()
    }

    fn close(self) -> R {
        self.into_inner()
    }
}

/// Reads one member after another. The libraries can do that too, but they refuse padding.
pub(super) struct Members<M> {
    current: Option<M>,
}

impl<M: Member> Members<M> {
    pub fn new(input: M::Input) -> Self {
        Self {
            current: Some(M::open(input)),
        }
    }
}

impl<M: Member> Read for Members<M> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.current {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_next = skip_padding(member.input())?;
            self.current = self
                .current
                .take()
                .filter(|_| has_next)
                .map(|member| M::open(member.close()));
        }
        Ok(0)
    }
}

/// Passes the zeros that fill up a block, or the line end that a script added. Tells whether anything else follows.
fn skip_padding(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = input.fill_buf()?;
        let padding = bytes
            .iter()
            .take_while(|&&byte| byte == 0 || byte.is_ascii_whitespace())
            .count();
        if padding == 0 {
            return Ok(!bytes.is_empty());
        }
        input.consume(padding);
    }
}
