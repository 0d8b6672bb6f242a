//! zip and tar files, in which CI services hand out their results. An archive is opened as a folder would be.

use super::foreign::Foreign;
use crate::bytes::{self, decompress::Decompressed};
use profscope_model::{Error, Result, limits};
use rawzip::{CompressionMethod, ZipArchive, time::UtcDateTime};
use std::io::{self, Read};

/// How deep archives may nest. A CI service may put a zip around an upload that is already an archive.
const MOST_NESTED: usize = 2;
/// A tar file's magic ends here.
const HEAD_BYTES: u64 = 262;

#[derive(Clone, Copy)]
enum Kind {
    Zip,
    Tar,
}

impl Kind {
    fn of(head: &[u8]) -> Option<Self> {
        match head.get(257..262) {
            _ if head.starts_with(b"PK\x03\x04") => Some(Self::Zip),
            Some(b"ustar") if head[..100].contains(&0) || head[148..156].contains(&0) => {
                Some(Self::Tar)
            }
            _ => None,
        }
    }
}

/// Whether this is the start of an archive, with any compression undone.
pub(crate) fn is_start(head: &[u8]) -> bool {
    Kind::of(head).is_some()
}

/// Decompresses the input, and returns its first bytes and a reader for the rest.
fn open<'a>(input: impl Read + 'a) -> Result<(Vec<u8>, Decompressed<'a>)> {
    let (mut head, mut rest) = (Vec::new(), Decompressed::open(Box::new(input))?);
    rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head, rest))
}

/// A file from an archive.
pub struct Unpacked {
    pub path: String,
    /// In milliseconds since 1970. A zip file may state a local time, which still puts its files in order.
    pub modified_at: i64,
    pub bytes: Vec<u8>,
}

/// Gives `take` each file, but not those that are hidden. Nothing is written anywhere.
pub fn unpack(input: impl Read, take: &mut dyn FnMut(Unpacked)) -> Result<()> {
    let mut unpacker = Unpacker {
        take,
        bytes: 0,
        entries: 0,
    };
    unpacker.archive(Box::new(input), "", 1)
}

struct Unpacker<'a> {
    take: &'a mut dyn FnMut(Unpacked),
    bytes: u64,
    entries: u64,
}

/// What an archive states about one of its files.
struct Listing {
    path: String,
    /// No more than this is read.
    size: u64,
    /// When it was last changed, since 1970.
    seconds: i64,
}

fn damaged() -> Error {
    Error::new("This archive is damaged or cut off. Download it again.")
}

/// Recovers Profscope's own error, such as an exceeded limit, from the library's. Any other error means damage.
fn as_damage(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|_| damaged())
}

/// Whether the path leads through a dot file such as `.git`, or through the `__MACOSX` folder that macOS adds.
fn is_hidden(path: &str) -> bool {
    path.split('/')
        .any(|step| step.starts_with('.') && step != "." && step != ".." || step == "__MACOSX")
}

/// Only nested archives with these endings are unpacked. Others, such as JARs and office documents, hold no profiles.
fn has_ending_of_archive(path: &str) -> bool {
    path.contains(".tar.")
        || [".zip", ".tar", ".tgz"]
            .iter()
            .any(|ending| path.ends_with(ending))
}

impl Unpacker<'_> {
    /// `folder` is put before the path of each entry.
    fn archive(&mut self, input: Box<dyn Read + '_>, folder: &str, depth: usize) -> Result<()> {
        let (head, mut rest) = open(input)?;
        let mut whole = head.as_slice().chain(&mut rest);
        match Kind::of(&head).ok_or_else(damaged)? {
            Kind::Zip => self.zip(&bytes::read_all(&mut whole)?, folder, depth)?,
            Kind::Tar => self.tar(&mut whole, folder, depth)?,
        }
        if rest.is_cut_off {
            Err(damaged())
        } else {
            Ok(())
        }
    }

    fn tar(&mut self, input: &mut dyn Read, folder: &str, depth: usize) -> Result<()> {
        // The library reads an entry's long name into memory whatever its stated length, so the input is capped here.
        let mut archive = tar::Archive::new(input.take(limits::ARCHIVE_BYTES.most + 1));
        let outcome = archive.entries().map_err(as_damage)?.try_for_each(|entry| {
            let mut entry = entry.map_err(as_damage)?;
            let (path, size) = (
                String::from_utf8_lossy(&entry.path_bytes()).into_owned(),
                entry.size(),
            );
            let is_file = entry.header().entry_type().is_file();
            self.count_entry()?;
            // A hard link refers to an earlier entry, whose bytes have already been handed to `take`, so it cannot be
            // resolved. The links that `perf archive` writes can be skipped: each is a second path to a binary that is
            // found by its build id.
            if entry.header().entry_type().is_hard_link()
                && !is_hidden(&path)
                && !path.ends_with("/elf")
                && !path.ends_with("/debug")
            {
                return Err(Error::new(
                    "This tar file holds hard links. Unpack it, and open what is inside.",
                ));
            }
            if is_file {
                let listing = Listing {
                    path: format!("{folder}{}", path.trim_start_matches("./")),
                    size,
                    seconds: entry.header().mtime().unwrap_or(0) as i64,
                };
                self.file(listing, &mut entry, depth)
            } else {
                Ok(())
            }
        });
        let mut rest = archive.into_inner();
        // Read to the end, because a compressed file's checksum is verified only there.
        let trailer =
            outcome.and_then(|()| io::copy(&mut rest, &mut io::sink()).map_err(as_damage));
        limits::ARCHIVE_BYTES.check(limits::ARCHIVE_BYTES.most + 1 - rest.limit())?;
        // A whole archive ends in two empty blocks, of which the library reads one.
        if trailer? == 0 {
            Err(damaged())
        } else {
            Ok(())
        }
    }

    fn zip(&mut self, bytes: &[u8], folder: &str, depth: usize) -> Result<()> {
        let archive = ZipArchive::from_slice(bytes).map_err(|_| damaged())?;
        let mut entries = archive.entries();
        while let Some(listed) = entries.next_entry().map_err(|_| damaged())? {
            self.count_entry()?;
            if listed.is_dir() || listed.mode().is_symlink() {
                continue;
            }
            let entry = archive
                .get_entry(listed.wayfinder())
                .map_err(|_| damaged())?;
            let content: Box<dyn Read> = match listed.compression_method() {
                _ if listed.flags().is_encrypted() => {
                    return Err(Error::new(
                        "This zip file has a password. Unpack it, and open the profile inside.",
                    ));
                }
                CompressionMethod::STORE => Box::new(entry.data()),
                CompressionMethod::DEFLATE => {
                    Box::new(flate2::bufread::DeflateDecoder::new(entry.data()))
                }
                _ => {
                    return Err(Error::new(
                        "This zip file is packed by an unusual method. Unpack it, and open the profile inside.",
                    ));
                }
            };
            let path = String::from_utf8_lossy(listed.file_path().as_ref()).replace('\\', "/");
            let time = listed.last_modified();
            let as_utc = UtcDateTime::from_components(
                time.year(),
                time.month(),
                time.day(),
                time.hour(),
                time.minute(),
                time.second(),
                0,
            );
            let listing = Listing {
                path: format!("{folder}{path}"),
                size: listed.uncompressed_size_hint(),
                seconds: as_utc.map_or(0, |time| time.to_unix()),
            };
            self.file(listing, &mut entry.verifying_reader(content), depth)?;
        }
        Ok(())
    }

    fn count_entry(&mut self) -> Result<()> {
        self.entries += 1;
        limits::ARCHIVE_ENTRIES.check(self.entries)
    }

    fn file(&mut self, listing: Listing, content: &mut dyn Read, depth: usize) -> Result<()> {
        let (path, size) = (&listing.path, listing.size);
        if path.ends_with("/form.template") {
            return Err(Error::new(Foreign::Instruments.refusal()));
        }
        if is_hidden(path) {
            return Ok(());
        }
        self.bytes = self.bytes.saturating_add(size);
        limits::ARCHIVE_BYTES.check(self.bytes)?;
        let mut bytes = Vec::new();
        if bytes::read_up_to(content, size + 1, &mut bytes).map_err(as_damage)? != size {
            return Err(damaged());
        }
        if !open(&bytes[..]).is_ok_and(|(head, _)| is_start(&head)) {
            (self.take)(Unpacked {
                path: listing.path,
                modified_at: listing.seconds.saturating_mul(1000),
                bytes,
            });
        } else if has_ending_of_archive(path) && depth < MOST_NESTED {
            self.archive(Box::new(&bytes[..]), &format!("{path}/"), depth + 1)?;
        } else if has_ending_of_archive(path) {
            return Err(Error::new(
                "This holds archives within archives. Unpack it, and open what is inside.",
            ));
        }
        Ok(())
    }
}
